package io.redohub.hub.command;

import io.redohub.hub.redo.RedoReader;
import io.redohub.hub.redo.Scope;
import io.redohub.hub.redo.Spill;
import io.redohub.hub.redo.log.ArchivedLog;
import io.redohub.hub.redo.log.LogChain;
import io.redohub.hub.redo.log.LogHeader;
import io.redohub.hub.redo.log.LogInventory;
import io.redohub.hub.redo.log.ReadAhead;
import io.redohub.hub.redo.log.RedoFolder;
import io.redohub.proto.model.Failure;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Executor;

/** Logs named on the command line. They may come in any order, and more than once. */
final class NamedLogs {
    private NamedLogs() {}

    /** Reads each file's header; a folder stands for the logs in it. They are returned in SCN order. */
    static List<ArchivedLog> read(List<Path> paths) {
        List<ArchivedLog> logs = new ArrayList<>();
        for (Path path : paths) {
            if (!Files.isDirectory(path)) {
                logs.add(ArchivedLog.read(path));
                continue;
            }
            LogInventory inventory = new RedoFolder(path, System::nanoTime).get();
            if (!inventory.unusable().isEmpty()) {
                throw new Failure(inventory.unusable().get(0).problem());
            }
            if (inventory.logs().isEmpty()) {
                throw new Failure("The folder " + path + " holds no archived logs.", "Check the path.");
            }
            logs.addAll(inventory.logs());
        }
        logs.sort(
                Comparator.comparingLong((ArchivedLog log) -> log.header().id().lowScn())
                        .thenComparingLong(log -> log.header().id().sequence()));
        return logs;
    }

    /** Reads them as one chain, which ends with an obstacle if it has a gap or a damaged log. */
    static RedoReader open(List<ArchivedLog> logs, Scope scope, Spill spill, Executor readAhead) {
        LogHeader first = logs.get(0).header();
        LogInventory inventory = new LogInventory(logs, List.of());
        LogChain chain = new LogChain(() -> inventory, first.dbid(), first.id(), 0, System::nanoTime);
        return new RedoReader(new ReadAhead(chain, readAhead), scope, spill, 0, 0);
    }
}
