package io.redohub.hub.redo;

import io.redohub.hub.redo.log.LogHeader;
import io.redohub.hub.redo.log.RecordBatch;
import io.redohub.hub.redo.log.RedoBytes;
import io.redohub.proto.model.Failure;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Applies redo records to the open transactions. Changes to unwanted objects are dropped at their object number. */
final class RecordParser {
    /** What an undo reverses, as the layer and then the code. */
    private static final int ROW_UNDO = 0x0b01;

    private static final int INDEX_UNDO = 0x0a16;
    private static final int TRUNCATE_UNDO = 0x0e08;

    private static final int TEMPORARY_OBJECT = 0x0020;
    private static final int ROLLED_BACK = 0x04;

    private final Scope scope;
    private final Transactions transactions;
    private final UndecodedDetector detector;
    private final PieceParser pieces = new PieceParser();
    private final RowVector undoView = new RowVector();
    private final RowVector redoView = new RowVector();
    private final Piece newest = new Piece();

    private Vector[] vectors = {};
    private int count;
    private long scn;
    private boolean hasContainers;

    RecordParser(Scope scope, Transactions transactions) {
        this.scope = scope;
        this.transactions = transactions;
        detector = new UndecodedDetector(scope, transactions);
    }

    void useLog(LogHeader header) {
        transactions.useLog(header.id());
        hasContainers = header.hasContainers();
        pieces.useVersion(header.compatible());
    }

    void parse(RedoBytes bytes, int record) {
        scn = bytes.recordScn(record);
        try {
            split(bytes, record);
            apply(bytes.i32(record + 16));
        } catch (UndecodableException undecodable) {
            transactions.report(scn, undecodable.on(Scope.NO_OBJECT));
        }
    }

    private void split(RedoBytes bytes, int record) {
        int end = record + bytes.i32(record);
        count = 0;
        for (int at = RecordBatch.firstVector(bytes, record); at < end; count++) {
            if (count == vectors.length) {
                vectors = Arrays.copyOf(vectors, 2 * count + 8);
                Arrays.setAll(vectors, i -> i < count ? vectors[i] : new Vector());
            }
            at = vectors[count].wrap(bytes, at, end, hasContainers);
        }
    }

    /** In-memory undo puts a transaction's row vectors and its end before its undos, so ends take a second pass. */
    private void apply(int containerUid) {
        boolean ends = false;
        for (int i = 0; i < count; i++) {
            Vector vector = vectors[i];
            if (vector.layer() == Vector.TRANSACTION_LAYER && !vector.isEncrypted()) {
                switch (vector.opcode()) {
                    case Vector.BEGIN -> begin(vector);
                    case Vector.UNDO -> undo(i);
                    case Vector.UNDO_APPLIED, Vector.FIRST_UNDO_APPLIED -> rollBackChange(i);
                    case Vector.END -> ends = true;
                    default -> {}
                }
            }
        }
        for (int i = 0; i < count; i++) {
            Vector vector = vectors[i];
            if (UndecodedDetector.looksAt(vector.layer()) && !vector.isPaired()) {
                detector.inspect(vector, vector.opcode() == Vector.DIRECT_BLOCK ? directLoadOwner() : null, scn);
            }
        }
        for (int i = 0; ends && i < count; i++) {
            if (vectors[i].opcode() == Vector.END) {
                end(vectors[i], containerUid);
            }
        }
    }

    /** A direct load has no undo, but its record may have a marker that names its transaction. */
    private @Nullable Vector directLoadOwner() {
        for (int i = 0; i < count; i++) {
            if (vectors[i].opcode() == Vector.DIRECT_LOAD_OWNER) {
                return vectors[i];
            }
        }
        return null;
    }

    private static long xidInUndoHeader(Vector vector) {
        Fields fields = vector.fields();
        return Xid.of(vector.undoSegment(), fields.u16(0, 0), Integer.toUnsignedLong(fields.i32(0, 4)));
    }

    private void begin(Vector vector) {
        detector.sawContainer(vector.container());
        if (vector.container() != 0 && scope.contradicts(vector.container())) {
            throw new Failure(
                    "The logs are of a container database, and the dictionary names no container.",
                    "Add the \"container\" of its tables to the dictionary.");
        }
        // With sequence 0 it only moves a running transaction on to another undo block.
        boolean matters = scope.mayUseUndoOf(vector.container()) || scope.contradicts(vector.container());
        if (matters && vector.fields().i32(0, 4) != 0) {
            transactions.begin(vector.container(), xidInUndoHeader(vector), scn);
        }
    }

    private void end(Vector vector, int containerUid) {
        Fields fields = vector.fields();
        int container = vector.container();
        if ((fields.u8(0, 16) & ROLLED_BACK) != 0) {
            transactions.rollBack(container, xidInUndoHeader(vector), scn);
            return;
        }
        int last = fields.count() - 1;
        long time = fields.length(last) == 4 ? Integer.toUnsignedLong(fields.i32(last, 0)) : 0;
        transactions.commit(
                container, xidInUndoHeader(vector), scn, time, scope.mayBeChangedBy(container, containerUid));
    }

    /** The opcode that an undo reverses, from its second header field, which a rollback repeats as its first. */
    private static int undoneOpcode(Fields fields, int field) {
        return fields.length(field) < 22 ? 0 : fields.u8(field, 16) << 8 | fields.u8(field, 17);
    }

    private void undo(int index) {
        Vector undo = vectors[index];
        Fields fields = undo.fields();
        switch (undoneOpcode(fields, 1)) {
            case ROW_UNDO -> rowUndo(index);
            case INDEX_UNDO -> detector.inspectIndexUndo(undo, scn);
            case TRUNCATE_UNDO -> detector.inspectTruncateUndo(undo, scn);
            default -> {}
        }
    }

    private void rowUndo(int index) {
        Vector undo = vectors[index];
        Fields fields = undo.fields();
        int objectId = fields.i32(1, 0);
        int flags = fields.u16(1, 20);
        boolean laterPart = (flags & (SplitUndo.TAIL | SplitUndo.MIDDLE)) != 0;
        Vector redo = laterPart ? null : claimRowVector(index);
        if ((flags & TEMPORARY_OBJECT) != 0) {
            return;
        }
        if (!scope.hasObject(objectId)) {
            if (redo != null) {
                detector.inspectUnwanted(undo, redo, scn);
            }
            return;
        }
        // Where undo is shared, only the row vector names the table's container.
        int container = redo == null ? undo.container() : redo.container();
        boolean wanted = redo == null ? scope.mayUseUndoOf(container) : scope.hasContainer(container);
        if (!wanted && !scope.contradicts(container)) {
            detector.sawInOtherContainer(objectId, container);
            if ((flags & SplitUndo.HEAD) != 0) {
                transactions.get(undo.container(), fields.xid(0, 8), scn).takeSplitUndo();
            }
            return;
        }
        Transaction transaction = transactions.get(undo.container(), fields.xid(0, 8), scn);
        int heapBytes = transaction.heapBytes();
        try {
            if (!wanted) {
                throw new UndecodableException(
                        Undecoded.Kind.WRONG_DICTIONARY,
                        container == 0 ? "the database has no containers" : "it is in container " + container);
            }
            if (laterPart) {
                transaction.splitUndo().add(fields, flags);
                return;
            }
            pieces.parse(
                    undoView.undo(whole(transaction, fields, flags)),
                    redo == null ? null : redoView.redo(redo.fields()),
                    objectId,
                    fields.i32(1, 4),
                    transaction.pieces().top());
        } catch (UndecodableException undecodable) {
            transaction.note(undecodable.on(objectId));
        }
        transactions.resized(transaction, heapBytes);
    }

    private static Fields whole(Transaction transaction, Fields undo, int flags) {
        SplitUndo laterParts = transaction.takeSplitUndo();
        if ((flags & SplitUndo.HEAD) == 0) {
            return undo;
        }
        if (laterParts == null) {
            throw UndecodableException.malformed("the head of a split undo came without its tail");
        }
        return laterParts.join(undo, flags);
    }

    /** Finds the row vector that an undo belongs to: the one that points at it, or else the one that follows it. */
    private @Nullable Vector claimRowVector(int index) {
        Vector undo = vectors[index];
        Vector found = null;
        for (int i = index + 1; i < index + count && found == null; i++) {
            Vector candidate = vectors[i < count ? i : i - count];
            if (isFreeRowVector(candidate) && RowVector.pointsAt(candidate.fields(), undo)) {
                found = candidate;
            }
        }
        if (found == null && index + 1 < count && isFreeRowVector(vectors[index + 1])) {
            found = vectors[index + 1];
        }
        if (found != null) {
            found.pair();
        }
        return found;
    }

    /** An encrypted one is left for the detector, which needs no field of it. */
    private static boolean isFreeRowVector(Vector vector) {
        return vector.layer() == Vector.ROW_LAYER
                && vector.opcode() != Vector.LOB_MARKER
                && !vector.isPaired()
                && !vector.isEncrypted();
    }

    /** One change is being undone. Its row vector, just before, is a copy of the original undo. */
    private void rollBackChange(int index) {
        Vector applied = vectors[index];
        Fields fields = applied.fields();
        if (undoneOpcode(fields, 0) != ROW_UNDO) {
            return;
        }
        Vector row = index > 0 && isFreeRowVector(vectors[index - 1]) ? vectors[index - 1] : null;
        if (row != null) {
            row.pair();
        }
        int objectId = fields.i32(0, 0);
        int flags = fields.u16(0, 20);
        Transaction transaction =
                transactions.inSlot(applied.container(), Xid.of(applied.undoSegment(), fields.u8(0, 18), 0));
        if (transaction == null
                || !scope.hasObject(objectId)
                || (flags & TEMPORARY_OBJECT) != 0
                || (row != null && !scope.hasContainer(row.container()))) {
            return;
        }
        int heapBytes = transaction.heapBytes();
        if (row != null) {
            // The changes of a transaction that began before the first log cannot all be found.
            if (!popUndone(transaction.pieces(), redoView.redo(row.fields()), objectId) && transaction.isWhole()) {
                transaction.note(
                        UndecodableException.malformed("a rollback at SCN " + scn + " does not match the latest change")
                                .on(objectId));
            }
        } else if ((flags & (SplitUndo.TAIL | SplitUndo.MIDDLE)) == 0) {
            // Undoing a LogMiner note changes no block, so no row vector comes with it.
            popNote(transaction.pieces());
        }
        transactions.resized(transaction, heapBytes);
    }

    private boolean popNote(PieceStack stack) {
        if (stack.isEmpty() || stack.peek(newest).undoOperation() != RowVector.LOGMINER_NOTE) {
            return false;
        }
        stack.pop(newest);
        return true;
    }

    private boolean popUndone(PieceStack stack, RowVector undone, int objectId) {
        int operation = undone.operation();
        while (operation != RowVector.LOGMINER_NOTE && popNote(stack)) {
            // A note above the undone piece was part of the same change.
        }
        int rows = undone.rowCount();
        for (int popped = 0; popped < rows; popped++) {
            if (stack.isEmpty()) {
                return false;
            }
            stack.peek(newest);
            boolean listed = false;
            for (int row = rows - 1; row >= 0 && !listed; row--) {
                listed = newest.address() == Piece.address(undone.block(), undone.slot(row));
            }
            if (!listed || newest.objectId() != objectId || newest.undoOperation() != operation) {
                return false;
            }
            stack.pop(newest);
        }
        return true;
    }
}
