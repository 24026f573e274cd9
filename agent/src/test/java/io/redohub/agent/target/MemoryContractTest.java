package io.redohub.agent.target;

import io.redohub.agent.fixture.MemoryDatabase;
import io.redohub.proto.model.Table;
import java.util.List;

final class MemoryContractTest extends TargetContract {
    private final MemoryDatabase database = new MemoryDatabase();

    @Override
    Target newTarget() {
        return database.connect();
    }

    @Override
    List<String> rows(Table table) {
        return database.rows(table);
    }

    /** It knows only keys. */
    @Override
    void addUniqueIndexes() {}
}
