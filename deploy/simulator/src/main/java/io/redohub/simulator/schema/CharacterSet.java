package io.redohub.simulator.schema;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;

/** The database character set. The national one is always AL16UTF16. */
public enum CharacterSet {
    AL32UTF8("UTF-8"),
    WE8MSWIN1252("windows-1252"),
    WE8ISO8859P1("ISO-8859-1");

    private final String javaName;

    CharacterSet(String javaName) {
        this.javaName = javaName;
    }

    public Charset charset() {
        return Charset.forName(javaName);
    }

    /** A CLOB's characters must all have the same width, so a multi-byte database stores UTF-16. */
    Charset clobCharset() {
        return this == AL32UTF8 ? StandardCharsets.UTF_16BE : charset();
    }
}
