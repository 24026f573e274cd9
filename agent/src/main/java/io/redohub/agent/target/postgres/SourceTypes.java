package io.redohub.agent.target.postgres;

import io.redohub.proto.model.Column;

/** The PostgreSQL types of the stream's values. */
final class SourceTypes {
    private SourceTypes() {}

    /** The type that holds exactly what the column can. */
    static String declaration(Column column) {
        Integer size = column.size();
        return switch (column.type()) {
            case SMALLINT -> "smallint";
            case INTEGER -> "integer";
            case BIGINT -> "bigint";
            case NUMERIC -> size == null ? "numeric" : "numeric(" + size + "," + column.scale() + ")";
            case VARCHAR -> size == null ? "varchar" : "varchar(" + size + ")";
            case CHAR -> size == null ? "bpchar" : "char(" + size + ")";
            case TEXT -> "text";
            case TIMESTAMP -> size == null ? "timestamp" : "timestamp(" + Math.min(size, SiteType.MICROSECONDS) + ")";
            case BYTEA -> "bytea";
        };
    }

    /** The type in which its values travel. All text is {@code text}, where trailing blanks count. */
    static BinaryArray.Element element(Column column) {
        return switch (column.type()) {
            case SMALLINT -> BinaryArray.Element.INT2;
            case INTEGER -> BinaryArray.Element.INT4;
            case BIGINT -> BinaryArray.Element.INT8;
            case NUMERIC -> BinaryArray.Element.NUMERIC;
            case VARCHAR, CHAR, TEXT -> BinaryArray.Element.TEXT;
            case TIMESTAMP -> BinaryArray.Element.TIMESTAMP;
            case BYTEA -> BinaryArray.Element.BYTEA;
        };
    }
}
