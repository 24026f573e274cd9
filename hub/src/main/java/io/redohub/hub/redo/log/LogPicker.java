package io.redohub.hub.redo.log;

import io.redohub.proto.model.Failure;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides which of the logs on hand comes next, and explains why when none does. */
final class LogPicker {
    private static final Logger LOG = LoggerFactory.getLogger(LogPicker.class);

    private final long dbid;
    private final Set<Long> reportedDatabases = new HashSet<>();

    /** The inventory that was last sorted into these. */
    private LogInventory inventory = new LogInventory(List.of(), List.of());

    private List<ArchivedLog> foreign = List.of();
    private List<ArchivedLog> own = List.of();
    private Map<LogId, List<ArchivedLog>> copies = Map.of();

    LogPicker(long dbid) {
        this.dbid = dbid;
    }

    @SuppressWarnings("ReferenceEquality") // An unchanged inventory is the same object, and comparing it would cost.
    void update(LogInventory latest) {
        if (latest == inventory) {
            return;
        }
        inventory = latest;
        foreign = latest.logs().stream()
                .filter(log -> log.header().dbid() != dbid)
                .toList();
        own = latest.logs().stream()
                .filter(log -> log.header().dbid() == dbid)
                .sorted(Comparator.comparingLong(log -> log.header().id().lowScn()))
                .toList();
        copies = own.stream().collect(Collectors.groupingBy(log -> log.header().id()));
        for (ArchivedLog log : foreign) {
            if (reportedDatabases.add(log.header().dbid())) {
                LOG.warn("{}", foreign(log));
            }
        }
    }

    Optional<LogId> first(long scn) {
        return inventory.first(dbid, scn);
    }

    /** Throws if the logs on hand show that following one thread of one incarnation would lose or invent changes. */
    void checkHistory(LogId next, long startScn) {
        for (ArchivedLog log : own) {
            LogId id = log.header().id();
            if (id.resetlogsId() != next.resetlogsId()) {
                // A resetlogs id is the time of the RESETLOGS. Its SCN can be lower than ours, after a flashback.
                if (id.resetlogsId() > next.resetlogsId()) {
                    throw new NewIncarnation(log);
                }
            } else if (id.thread() != next.thread() && log.header().nextScn() > Math.max(next.lowScn(), startScn + 1)) {
                throw new Failure(
                        "The log " + log.file() + " is of redo thread " + id.thread() + ", and others are of thread "
                                + next.thread() + ": the source is a RAC database.",
                        "This release reads single-instance databases only.");
            }
        }
    }

    /** The whole copies of a log. */
    List<ArchivedLog> copies(LogId id) {
        return copies.getOrDefault(id, List.of()).stream()
                .filter(ArchivedLog::isComplete)
                .toList();
    }

    /** Why no log holds {@code scn}, or null if it has simply not arrived yet. */
    @Nullable
    String whyNoFirst(long scn) {
        if (own.isEmpty() && !foreign.isEmpty()) {
            return foreign(foreign.get(0));
        }
        return own.stream()
                .filter(log -> log.header().id().lowScn() > scn)
                .findFirst()
                .map(log -> "No log holds the dictionary's SCN " + scn + ": the next one, " + log.file()
                        + ", starts at SCN " + log.header().id().lowScn()
                        + ". Restore the logs before it, or use a dictionary of a later SCN." + hints(0))
                .orElseGet(() -> nullIfEmpty(hints(1)));
    }

    /**
     * Why there is no whole copy of a log, or null if it has simply not arrived yet.
     *
     * @param since the time of its predecessor's file. Unusable files older than that are unlikely to be this log
     */
    @Nullable
    String whyMissing(LogId wanted, long since) {
        List<ArchivedLog> partial = copies.get(wanted);
        if (partial != null) {
            return partial.get(0).incomplete().message();
        }
        for (ArchivedLog log : own) {
            LogId id = log.header().id();
            if (id.resetlogsId() == wanted.resetlogsId()
                    && id.thread() == wanted.thread()
                    && id.sequence() >= wanted.sequence()) {
                return "Log sequence " + wanted.sequence() + " of thread " + id.thread() + ", which starts at SCN "
                        + wanted.lowScn() + ", is missing: the next one, " + log.file() + ", is sequence "
                        + id.sequence()
                        + " and starts at SCN " + id.lowScn() + ". If it is not still being archived, restore it."
                        + hints(0);
            }
        }
        return foreign.stream()
                .filter(log -> log.header().id().sequence() == wanted.sequence() && log.modified() >= since)
                .findFirst()
                .map(this::foreign)
                .orElseGet(() -> nullIfEmpty(hints(since)));
    }

    private String hints(long since) {
        return inventory.unusable().stream()
                .filter(file -> file.modified() >= since)
                .limit(3)
                .map(file -> " " + file.problem())
                .collect(Collectors.joining());
    }

    private static @Nullable String nullIfEmpty(String text) {
        return text.isEmpty() ? null : text.strip();
    }

    private String foreign(ArchivedLog log) {
        return "The log " + log.file() + " belongs to another database ("
                + log.header().database() + ", DBID "
                + log.header().dbid() + ") than the dictionary (DBID " + dbid + "), and is ignored."
                + " Check the redo folder, or the dictionary's \"dbid\".";
    }
}
