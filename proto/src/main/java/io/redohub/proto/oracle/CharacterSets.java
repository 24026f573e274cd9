package io.redohub.proto.oracle;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The Oracle character sets that the JDK's own converters read exactly as Oracle does. */
public final class CharacterSets {
    private static final Map<String, String> JDK_NAMES = new TreeMap<>(Map.ofEntries(
            Map.entry("AL32UTF8", "UTF-8"),
            Map.entry("UTF8", "CESU-8"),
            Map.entry("AL16UTF16", "UTF-16BE"),
            Map.entry("US7ASCII", "US-ASCII"),
            Map.entry("WE8ISO8859P1", "ISO-8859-1"),
            Map.entry("EE8ISO8859P2", "ISO-8859-2"),
            Map.entry("CL8ISO8859P5", "ISO-8859-5"),
            Map.entry("WE8ISO8859P9", "ISO-8859-9"),
            Map.entry("WE8ISO8859P15", "ISO-8859-15"),
            Map.entry("EE8MSWIN1250", "windows-1250"),
            Map.entry("CL8MSWIN1251", "windows-1251"),
            Map.entry("WE8MSWIN1252", "windows-1252"),
            Map.entry("TR8MSWIN1254", "windows-1254"),
            Map.entry("BLT8MSWIN1257", "windows-1257")));

    private CharacterSets() {}

    public static Set<String> names() {
        return Collections.unmodifiableSet(JDK_NAMES.keySet());
    }

    public static Optional<Charset> named(String oracleName) {
        return Optional.ofNullable(JDK_NAMES.get(oracleName)).map(Charset::forName);
    }

    /** A CLOB is stored in its character set if that has one byte to a character, and otherwise in UTF-16. */
    public static Charset ofClob(Charset declared) {
        return declared.newEncoder().maxBytesPerChar() == 1 ? declared : StandardCharsets.UTF_16BE;
    }
}
