package io.redohub.hub.redo;

import static java.util.Objects.requireNonNull;

import io.redohub.hub.redo.log.LogId;
import io.redohub.hub.redo.log.ReadAhead;
import io.redohub.hub.redo.log.RecordBatch;
import io.redohub.hub.redo.log.RedoBytes;
import java.util.Collection;
import java.util.Comparator;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Pulls committed transactions out of the redo, in commit order.
 *
 * <p>A commit is held until the redo shows that no other can come at or below its SCN: that is, until a later LWN starts
 * above it, or its log ends. So each {@link Event#POSITION} is final.
 */
public final class RedoReader implements AutoCloseable {
    /** What {@link #next()} found. */
    public enum Event {
        /** A committed {@link #transaction()}. Its changes follow, unless it is {@link #skipTransaction() skipped}. */
        TRANSACTION,
        /** A row {@link #change()} of that transaction. */
        CHANGE,
        /** A row change of that transaction that could not be decoded: {@link #undecoded()}. */
        UNDECODED,
        /** Everything committed at or before {@link #position()} has been returned. */
        POSITION,
        /** A batch of redo has been read through. The caller may do other work. */
        PAUSE,
        /** There is no more redo yet. */
        IDLE
    }

    private final ReadAhead batches;
    private final Transactions transactions;
    private final RecordParser parser;
    private final RowAssembler assembler = new RowAssembler();
    private final Piece piece = new Piece();

    private @Nullable RecordBatch batch;
    private int nextLwn;

    /** The log being read or, between two, the one that is awaited. */
    private @Nullable LogId log;

    private @Nullable LogId firstLog;
    private long bytesRead;

    private @Nullable Transaction current;
    private int lastObjectId;
    private @Nullable Undecoded undecoded;
    private long position;

    /** Whether a position is due: after a transaction and after a batch, but not after every quiet LWN. */
    private boolean positionDue;

    private boolean pauseDue;

    /** Returns what commits after {@code position}, for a stream that started at {@code origin}. Takes over {@code batches}. */
    public RedoReader(ReadAhead batches, Scope scope, Spill spill, long origin, long position) {
        this.batches = batches;
        this.position = position;
        transactions = new Transactions(spill, origin, position);
        parser = new RecordParser(scope, transactions);
    }

    public Event next() {
        if (current != null) {
            Event event = nextChange(current);
            if (event != null) {
                return event;
            }
            skipTransaction();
        }
        while (true) {
            Transaction ready = transactions.ready();
            if ((positionDue || ready != null) && transactions.takenThrough() > position) {
                position = transactions.takenThrough();
                positionDue = false;
                return Event.POSITION;
            }
            if (ready != null) {
                current = ready;
                return Event.TRANSACTION;
            }
            if (pauseDue) {
                pauseDue = false;
                return Event.PAUSE;
            }
            if (!readOn()) {
                return Event.IDLE;
            }
        }
    }

    private @Nullable Event nextChange(Transaction transaction) {
        try {
            while (transaction.hasPieces() && transaction.pieces().next(piece)) {
                if (piece.kind() == Piece.NOTHING) {
                    continue;
                }
                lastObjectId = piece.objectId();
                if (piece.kind() == Piece.UNDECODED) {
                    assembler.abandon();
                    undecoded = piece.undecoded();
                    return Event.UNDECODED;
                }
                if (assembler.add(piece)) {
                    return Event.CHANGE;
                }
            }
            if (assembler.abandon()) {
                throw RowAssembler.misordered();
            }
            return null;
        } catch (UndecodableException undecodable) {
            assembler.abandon();
            undecoded = undecodable.on(lastObjectId);
            return Event.UNDECODED;
        }
    }

    /** Passes over the rest of the current transaction. */
    public void skipTransaction() {
        transactions.take();
        current = null;
        positionDue = true;
    }

    /** Reads one more LWN, or moves from one batch to the next. False if there is none yet. */
    private boolean readOn() {
        if (batch == null) {
            batch = batches.next();
            if (batch == null) {
                return false;
            }
            nextLwn = 0;
            log = batch.log().id();
            firstLog = Objects.requireNonNullElse(firstLog, log);
            bytesRead += batch.size();
            parser.useLog(batch.log());
            transactions.advance(log.lowScn());
        }
        if (nextLwn < batch.lwnCount()) {
            transactions.advance(batch.lwnScn(nextLwn));
            RedoBytes bytes = batch.bytes();
            for (int record = batch.lwnStart(nextLwn); record < batch.lwnStart(nextLwn + 1); record++) {
                parser.parse(bytes, batch.record(record));
            }
            nextLwn++;
            return true;
        }
        if (batch.endsLog()) {
            log = batch.log().successor();
            transactions.advance(log.lowScn());
        }
        batch = null;
        positionDue = true;
        pauseDue = true;
        return true;
    }

    public Transaction transaction() {
        return requireNonNull(current);
    }

    public RawChange change() {
        return assembler.change();
    }

    public Undecoded undecoded() {
        return requireNonNull(undecoded);
    }

    public long position() {
        return position;
    }

    /** The log being read or awaited; null before the first. */
    public @Nullable LogId log() {
        return log;
    }

    public @Nullable LogId firstLog() {
        return firstLog;
    }

    /** The log from which another reader would find every commit after {@link #position()} whole. */
    public @Nullable LogId restartLog() {
        return Stream.concat(Stream.of(log), transactions.all().map(Transaction::firstLog))
                .filter(Objects::nonNull)
                .min(Comparator.comparingLong(LogId::sequence))
                .orElse(null);
    }

    public Collection<Transaction> openTransactions() {
        return transactions.open();
    }

    /** The latest commit time in the redo, on any table, in Unix seconds; 0 if there has been none. */
    public long sourceTime() {
        return transactions.latestCommitTime();
    }

    public long bytesRead() {
        return bytesRead;
    }

    /** What keeps the next redo from being read, with its cure, or null. */
    public @Nullable String obstacle() {
        return batches.obstacle();
    }

    @Override
    public void close() {
        try (transactions) {
            batches.close();
        }
    }
}
