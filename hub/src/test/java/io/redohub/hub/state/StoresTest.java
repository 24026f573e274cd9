package io.redohub.hub.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.redohub.hub.site.Site;
import io.redohub.hub.site.SiteStore;
import io.redohub.hub.source.RestartPoint;
import io.redohub.hub.stream.StreamStore;
import io.redohub.proto.model.Catalog;
import io.redohub.proto.model.Column;
import io.redohub.proto.model.Failure;
import io.redohub.proto.model.Table;
import io.redohub.proto.model.ValueType;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the simulation's stores to the real ones. */
class StoresTest {
    private static final Table TABLE = new Table(
            "O'Neil",
            "a;b",
            List.of(
                    new Column("ID", ValueType.NUMERIC, 12, 2, false, false),
                    new Column("NOTE", ValueType.TEXT, null, 0, true, true)),
            List.of(0));

    @TempDir
    Path folder;

    @Test
    void sqliteKeepsEverythingThroughARestart() {
        Path file = folder.resolve("state #1?.db");
        try (StateDatabase state = new StateDatabase(file)) {
            write(new SqliteStreamStore(state), new SqliteSiteStore(state));
        }
        try (StateDatabase state = new StateDatabase(file)) {
            check(new SqliteStreamStore(state), new SqliteSiteStore(state));
        }
        assertThat(file).exists();
    }

    @Test
    void memoryDoesTheSame() {
        MemoryStores stores = new MemoryStores();
        write(stores, stores);
        check(stores, stores);
    }

    @Test
    void aLaterFormatIsRefused() {
        Path file = folder.resolve("hub.db");
        try (StateDatabase state = new StateDatabase(file)) {
            state.update(database -> database.execute("PRAGMA user_version = 99"));
        }

        assertThatThrownBy(() -> new StateDatabase(file))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("format 99");
    }

    private static void write(StreamStore stream, SiteStore sites) {
        assertThat(stream.setup()).isEmpty();
        stream.save(new StreamStore.Setup("db", 100, Set.of("a", "b"), new Catalog(1, List.of(TABLE))));
        stream.save(new StreamStore.Setup("db", 100, Set.of("a"), new Catalog(2, List.of())));
        stream.add(new RestartPoint(50, "cleared"));
        stream.clearRestartPoints();
        stream.add(new RestartPoint(100, "first"));
        stream.add(new RestartPoint(300, "lost"));
        stream.add(new RestartPoint(200, "second"));
        sites.save(List.of(
                new Site("york", "h", 1, false, null),
                new Site("gone", "h", 1, false, null),
                new Site("leeds", "h", 1, false, null)));
        sites.save(List.of(new Site("leeds", "h", 1, true, 1L << 40)));
        sites.remove("gone");
    }

    private static void check(StreamStore stream, SiteStore sites) {
        assertThat(stream.setup()).contains(new StreamStore.Setup("db", 100, Set.of("a"), new Catalog(2, List.of())));
        assertThat(stream.catalog(1).tables()).containsExactly(TABLE);
        assertThat(stream.restartPoint(99)).isEmpty();
        assertThat(stream.restartPoint(199)).contains(new RestartPoint(100, "first"));
        assertThat(stream.restartPoint(999)).contains(new RestartPoint(200, "second"));
        assertThat(sites.sites())
                .containsExactly(new Site("leeds", "h", 1, true, 1L << 40), new Site("york", "h", 1, false, null));
    }
}
