package io.redohub.hub.redo.log;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The logs on hand at one moment.
 *
 * @param unusable files that look like logs but cannot be read as such
 */
public record LogInventory(List<ArchivedLog> logs, List<Unusable> unusable) {
    /** A file, by its time in Unix milliseconds and the message that says what is wrong with it. */
    public record Unusable(long modified, String problem) {}

    /**
     * The earliest log from which an unbroken chain leads to {@code first}. Empty if there is no
     * earlier log, or if one between {@code first} and {@code throughSequence} is gone, so that reading could not catch up.
     */
    public Optional<LogId> before(long dbid, LogId first, long throughSequence) {
        Map<LogId, LogHeader> bySuccessor = new HashMap<>();
        Map<LogId, LogHeader> byId = new HashMap<>();
        for (ArchivedLog log : logs) {
            if (log.header().dbid() == dbid && log.isComplete()) {
                bySuccessor.put(log.header().successor(), log.header());
                byId.put(log.header().id(), log.header());
            }
        }
        for (LogId id = first; id.sequence() < throughSequence; ) {
            LogHeader header = byId.get(id);
            if (header == null) {
                return Optional.empty();
            }
            id = header.successor();
        }
        LogId earliest = first;
        while (bySuccessor.containsKey(earliest)) {
            earliest = bySuccessor.get(earliest).id();
        }
        return earliest.equals(first) ? Optional.empty() : Optional.of(earliest);
    }
}
