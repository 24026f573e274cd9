package io.redohub.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

final class PostgresTest {
    @Test
    void isDurableAndKeepsItsPortAndDataThroughARestart() {
        try (Postgres postgres = Postgres.start(Map.of("work_mem", "7MB"))) {
            String database = postgres.createDatabase();
            String url = postgres.url(database);
            postgres.execute(database, "CREATE TABLE t AS SELECT 1 AS a, NULL::text AS b");

            postgres.restart();

            assertThat(postgres.url(database)).isEqualTo(url);
            assertThat(postgres.query(database, "TABLE t")).containsExactly("1|null");
            assertThat(postgres.query(
                            database,
                            "SELECT setting FROM pg_settings"
                                    + " WHERE name IN ('fsync', 'synchronous_commit', 'work_mem') ORDER BY name"))
                    .containsExactly("on", "on", "7168");
        }
    }
}
