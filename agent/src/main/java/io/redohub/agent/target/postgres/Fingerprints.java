package io.redohub.agent.target.postgres;

import io.redohub.agent.batch.Rejection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Notices DDL on the site's tables. A column narrowed or a cascade added under a running agent would otherwise change
 * data without a word. DDL writes new catalog rows, so the sum of their transaction ids changes.
 */
final class Fingerprints {
    private static final String QUERY = Stream.of(
                    "pg_class WHERE oid",
                    // Renaming schemas can put another table under the name.
                    "pg_namespace n, (SELECT oid, relnamespace FROM pg_catalog.pg_class) c"
                            + " WHERE n.oid = relnamespace AND c.oid",
                    "pg_attribute WHERE attnum > 0 AND attrelid",
                    "pg_index WHERE indrelid",
                    "pg_trigger WHERE tgrelid",
                    "pg_rewrite WHERE ev_class",
                    "pg_inherits WHERE inhparent")
            .map(rows -> "SELECT xmin FROM pg_catalog." + rows + " = member::oid")
            .collect(Collectors.joining(
                    " UNION ALL ",
                    "SELECT coalesce(sum((SELECT sum(xmin::text::int8) FROM (",
                    ") written)), 0)::int8 FROM unnest(?) member"));

    private Fingerprints() {}

    /** A query for the sum of these relations' fingerprints. */
    static Sql of(Collection<Long> relations) {
        return Sql.of(QUERY, BinaryArray.of(relations));
    }

    /** Queues a check of tables that this transaction has written, whose locks keep DDL out from then on. */
    static void check(Session session, List<SiteTable> tables) throws SQLException {
        long expected = tables.stream().mapToLong(SiteTable::fingerprint).sum();
        List<Long> relations =
                tables.stream().flatMap(table -> table.family().stream()).toList();
        session.queue(of(relations), found -> {
            if (found != expected) {
                throw new Rejection(
                        "A table was altered while the agent was writing it.",
                        "The agent reads its definition again and goes on by itself.");
            }
        });
    }
}
