package io.redohub.agent.target.postgres;

import io.redohub.proto.model.Column;
import java.util.Optional;
import java.util.regex.Matcher;
import org.postgresql.core.Oid;

/**
 * How a source column's values get into a site column, as SQL with {@code $} for the value.
 *
 * <p>One rule covers rounding, cutting and padding in every pair of types: a value fits if reading it back gives what
 * the source had.
 *
 * @param direct whether the site's type holds all values as they are, so that they need no check and COPY can take them
 */
record Conversion(boolean direct, String storing, String readingBack) {
    /**
     * Finds the way from one type to the other, if there is one.
     *
     * @param exactEquality false if the column's collation takes some different texts for equal
     */
    static Optional<Conversion> between(Column source, SiteType site, boolean exactEquality) {
        if (site.holds(source) && exactEquality) {
            return Optional.of(new Conversion(true, "$::" + site.unbounded(), "$"));
        }
        String cast = "$::" + site.bounded();
        return switch (source.type()) {
            case SMALLINT, INTEGER, BIGINT, NUMERIC ->
                switch (site.oid()) {
                    case Oid.INT2, Oid.INT4, Oid.INT8, Oid.NUMERIC -> checked(cast, "$::numeric");
                    // Straight to numeric, a float keeps only its first 6 or 15 digits.
                    case Oid.FLOAT4, Oid.FLOAT8 -> checked(cast, "$::text::numeric");
                    case Oid.BOOL -> checked("($ <> 0)", "$::integer");
                    default -> throughText(site, "$::text::numeric");
                };
            case TIMESTAMP ->
                switch (site.oid()) {
                    case Oid.TIMESTAMP, Oid.DATE -> checked(cast, "$::timestamp");
                    case Oid.TIMESTAMPTZ ->
                        checked("($ AT TIME ZONE 'UTC')::" + site.bounded(), "($ AT TIME ZONE 'UTC')");
                    default -> throughText(site, "$::text::timestamp");
                };
            // Unlike a cast to text, concat keeps the padding of a char(n).
            case VARCHAR, CHAR, TEXT -> checked(cast, "(CASE WHEN $ IS NOT NULL THEN concat($) END COLLATE \"C\")");
            case BYTEA -> site.oid() == Oid.UUID ? checked("encode($, 'hex')::uuid", "uuid_send($)") : Optional.empty();
        };
    }

    private static Optional<Conversion> throughText(SiteType site, String readingBack) {
        return site.textual() ? checked("$::text::" + site.bounded(), readingBack) : Optional.empty();
    }

    private static Optional<Conversion> checked(String storing, String readingBack) {
        return Optional.of(new Conversion(false, storing, readingBack));
    }

    /** The site's value for a source value. */
    String store(String value) {
        // The first is the only one: the type's name, which follows it, may have a $ of its own.
        return storing.replaceFirst("\\$", Matcher.quoteReplacement(value));
    }

    /** A site's value in a form that compares exactly with the source's. */
    String readBack(String stored) {
        return readingBack.replace("$", stored);
    }

    /** The form of a source value that equals {@link #readBack} of the same value stored. */
    String comparable(String value) {
        return direct ? store(value) : value;
    }
}
