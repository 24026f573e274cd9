package io.redohub.hub.redo;

import static java.util.Objects.requireNonNull;

import io.redohub.proto.model.ByteSink;
import org.jspecify.annotations.Nullable;

/** Turns an undo and its row vector into pieces: one, or one for each row of an array operation. */
final class PieceParser {
    private static final int WHOLE_CHANGE = Piece.STARTS_CHANGE | Piece.ENDS_CHANGE;
    private static final int WHOLE_ROW = RowVector.HEAD | RowVector.FIRST | RowVector.LAST;

    /** Kinds of supplemental data that change no row. */
    private static final int CLUSTER_UPKEEP = 0x08;

    private static final int ROW_LOCK = 0x10;

    /** The flags of supplemental data that {@link Piece} does not have. */
    private static final int PARTITION_MOVE = 0x80;

    private static final int ENDS_WITH_NULL_MARKER = 0x40;

    /** Its second word of flags. */
    private static final int STANDS_IN_FOR_COMPRESSED = 0x0800;

    private static final int GIVES_DEFAULTS = 0x0400;

    private static final int SHORT_HEADER = 20;
    private static final int LONG_HEADER = 28;
    private static final int VERSION_12_2 = 0x0c20_0000;

    private final ColumnParser columns = new ColumnParser();
    private int rowScnLength;

    void useVersion(int compatible) {
        rowScnLength = compatible >= VERSION_12_2 ? 8 : 6;
    }

    /**
     * Appends the pieces to {@code out}. What cannot be decoded is appended too, so that it can still be rolled back.
     *
     * @param redo null if the undo came alone
     */
    void parse(RowVector undo, @Nullable RowVector redo, int objectId, int dataObjectId, ByteSink out) {
        int start = out.size();
        columns.writeTo(out);
        try {
            checkPair(undo, redo);
            switch (undo.operation()) {
                case RowVector.DELETE_ROWS ->
                    rows(undo, requireNonNull(redo), Piece.INSERT, objectId, dataObjectId, out);
                case RowVector.INSERT_ROWS -> rows(undo, undo, Piece.DELETE, objectId, dataObjectId, out);
                case RowVector.UPDATE_ROWS -> updatedRows(undo, requireNonNull(redo), objectId, dataObjectId, out);
                default -> piece(undo, redo, begin(out, undo, 0, objectId, dataObjectId), out);
            }
        } catch (UndecodableException undecodable) {
            out.truncate(start);
            for (int row = 0; row < Math.max(1, undo.rowCount()); row++) {
                Piece.endUndecoded(out, begin(out, undo, row, objectId, dataObjectId), undecodable.on(objectId));
            }
        }
    }

    private static int begin(ByteSink out, RowVector undo, int row, int objectId, int dataObjectId) {
        return Piece.begin(out, undo.operation(), objectId, dataObjectId, Piece.address(undo.block(), undo.slot(row)));
    }

    private static void checkPair(RowVector undo, @Nullable RowVector redo) {
        int undone = undo.operation();
        if (redo == null) {
            if (undone == RowVector.LOGMINER_NOTE || undone == RowVector.LOCK) {
                return;
            }
            throw UndecodableException.malformed("an undo of operation 11." + undone + " has no row vector");
        }
        int operation = redo.operation();
        boolean matches = switch (operation) {
            case RowVector.INSERT_PIECE -> undone == RowVector.DELETE_PIECE;
            case RowVector.DELETE_PIECE -> undone == RowVector.INSERT_PIECE;
            case RowVector.INSERT_ROWS -> undone == RowVector.DELETE_ROWS;
            case RowVector.DELETE_ROWS -> undone == RowVector.INSERT_ROWS;
            case RowVector.UPDATE_PIECE, RowVector.OVERWRITE_PIECE ->
                undone == RowVector.UPDATE_PIECE || undone == RowVector.OVERWRITE_PIECE;
            case RowVector.LOCK, RowVector.CHANGE_FORWARDING, RowVector.LOGMINER_NOTE, RowVector.UPDATE_ROWS ->
                undone == operation;
            case RowVector.CLUSTER_KEY_INDEX, RowVector.CLUSTER_KEY_LINK -> true;
            default ->
                throw new UndecodableException(
                        operation >= RowVector.FIRST_COMPRESSED
                                ? Undecoded.Kind.COMPRESSED
                                : Undecoded.Kind.UNKNOWN_OPERATION,
                        "operation 11." + operation);
        };
        int rows = redo.rowCount();
        matches &= redo.block() == undo.block() && rows == undo.rowCount();
        for (int row = 0; matches && row < rows; row++) {
            matches = redo.slot(row) == undo.slot(row);
        }
        if (!matches) {
            throw UndecodableException.malformed(
                    "operation 11." + operation + " does not match its undo, 11." + undone);
        }
    }

    private void piece(RowVector undo, @Nullable RowVector redo, int start, ByteSink out) {
        int operation = undo.operation();
        int redoFlags = redo == null ? 0 : redo.pieceFlags();
        Fields fields = undo.fields();
        int header = ColumnParser.nextValue(fields, columns.end(undo));
        if (undo.hasRowDependencies() && fields.length(header) < SHORT_HEADER) {
            // The row's own SCN comes first.
            header++;
        }
        boolean logged = fields.length(header) >= SHORT_HEADER;
        int kind = logged ? fields.u8(header, 0) : Piece.NOTHING;
        if (kind == CLUSTER_UPKEEP
                || kind == ROW_LOCK
                || ((undo.pieceFlags() | redoFlags) & RowVector.CLUSTER_KEY) != 0
                || operation == RowVector.CLUSTER_KEY_INDEX
                || operation == RowVector.CLUSTER_KEY_LINK
                || (operation == RowVector.LOCK && !logged)) {
            Piece.end(out, start, Piece.NOTHING, 0, 0);
            return;
        }
        if (!logged) {
            throw new UndecodableException(Undecoded.Kind.NO_SUPPLEMENTAL_LOGGING, "");
        }
        int flags = fields.u8(header, 1);
        if ((kind != Piece.INSERT && kind != Piece.UPDATE && kind != Piece.DELETE) || (flags & PARTITION_MOVE) != 0) {
            throw new UndecodableException(
                    Undecoded.Kind.UNKNOWN_OPERATION, "supplemental kind " + kind + " with flags " + flags);
        }

        int supplementalSide = Piece.SUPPLEMENTAL;
        if (ColumnParser.isCompressed(undo)) {
            supplementalSide = standIn(fields, header, Piece.UNDO, true);
        } else {
            columns.put(undo, Piece.UNDO, fields.u16(header, 6));
        }
        if (redo != null && ColumnParser.isCompressed(redo)) {
            supplementalSide = standIn(fields, header, Piece.REDO, kind == Piece.INSERT);
        } else if (redo != null) {
            columns.put(redo, Piece.REDO, fields.u16(header, 8));
        }
        supplemental(fields, header, supplementalSide);

        long rowAddress = fields.length(header) >= LONG_HEADER
                ? Piece.address(fields.i32(header, 20), fields.u16(header, 24))
                : Piece.address(undo.block(), undo.slot(0));
        boolean insertsHead = operation == RowVector.DELETE_PIECE && (redoFlags & RowVector.HEAD) != 0;
        Piece.end(out, start, kind, (flags & WHOLE_CHANGE) | (insertsHead ? Piece.IS_HEAD : 0), rowAddress);
    }

    /** A compressed piece is unreadable without its block, but Oracle may repeat its columns as supplemental data. */
    private static int standIn(Fields fields, int header, int side, boolean allowed) {
        if (!allowed || (fields.u16(header, 12) & STANDS_IN_FOR_COMPRESSED) == 0) {
            throw new UndecodableException(Undecoded.Kind.COMPRESSED, "");
        }
        return side;
    }

    /** After the header come a field of column numbers, a field of lengths, and a field for each value. */
    private int supplemental(Fields fields, int header, int side) {
        int count = fields.u16(header, 2);
        int flags = fields.u8(header, 1);
        boolean defaults = (fields.u16(header, 12) & GIVES_DEFAULTS) != 0;
        for (int i = 0; i < count; i++) {
            boolean last = i == count - 1;
            int cell = (defaults ? Piece.DEFAULT : side) | ColumnParser.fragmentFlags(flags, i == 0, last);
            if (last && !defaults && (flags & ENDS_WITH_NULL_MARKER) != 0 && fields.length(header + 3 + i) == 0) {
                cell = Piece.REST_IS_NULL;
            }
            int length = fields.u16(header + 2, 2 * i);
            if (length != 0xffff && length != 0 && fields.length(header + 3 + i) == 0) {
                throw UndecodableException.malformed("a supplemental column has a length but no value");
            }
            columns.putField(cell, fields.u16(header + 1, 2 * i), fields, header + 3 + i, 0);
        }
        return header + 1 + (count == 0 ? 0 : 2 + count);
    }

    /** An array insert or delete: a field of row lengths, then the whole rows back to back. */
    private void rows(RowVector undo, RowVector rows, int kind, int objectId, int dataObjectId, ByteSink out) {
        Fields fields = rows.fields();
        int rowHeader = 3 + (rows.hasRowDependencies() ? rowScnLength : 0);
        int data = rows.kdo() + 2;
        int at = 0;
        for (int row = 0; row < rows.rowCount(); row++) {
            int length = fields.u16(rows.kdo() + 1, 2 * row);
            int flags = fields.u8(data, at);
            if ((flags & (WHOLE_ROW | Piece.FRAGMENT | RowVector.CLUSTER_KEY)) != WHOLE_ROW) {
                throw new UndecodableException(Undecoded.Kind.UNKNOWN_OPERATION, "an array of partial rows");
            }
            int start = begin(out, undo, row, objectId, dataObjectId);
            int side = kind == Piece.INSERT ? Piece.REDO : Piece.UNDO;
            int end = columns.putPacked(side, 1, fields.u8(data, at + 2), 0, fields, data, at + rowHeader);
            if (end > at + length) {
                throw UndecodableException.malformed("a row of an array is longer than its stated length");
            }
            at += length;
            Piece.end(out, start, kind, WHOLE_CHANGE, Piece.address(undo.block(), undo.slot(row)));
        }
    }

    /** An array update: a KDO for each row, then their first columns, their lengths, and their packed columns. */
    private void updatedRows(RowVector undo, RowVector redo, int objectId, int dataObjectId, ByteSink out) {
        Fields fields = undo.fields();
        int header = undo.kdo() + 5;
        boolean logged = hasSupplementalPerRow(fields, header, undo.rowCount());
        int undoAt = 0;
        int redoAt = 0;
        for (int row = 0; row < undo.rowCount(); row++) {
            int start = begin(out, undo, row, objectId, dataObjectId);
            undoAt = updatedRow(undo, Piece.UNDO, row, undoAt);
            redoAt = updatedRow(redo, Piece.REDO, row, redoAt);
            if (logged) {
                header = supplemental(fields, header, Piece.SUPPLEMENTAL);
            }
            Piece.end(out, start, Piece.UPDATE, WHOLE_CHANGE, Piece.address(undo.block(), undo.slot(row)));
        }
    }

    /**
     * No real array update with supplemental data has been seen. It is believed only if it is exactly one ordinary set
     * for each row; otherwise the rows go without, and are refused later if that leaves them without a key.
     */
    private static boolean hasSupplementalPerRow(Fields fields, int first, int rows) {
        int header = first;
        for (int row = 0; row < rows; row++) {
            int length = fields.length(header);
            if ((length != SHORT_HEADER && length != LONG_HEADER) || fields.u8(header, 0) != Piece.UPDATE) {
                return false;
            }
            int count = fields.u16(header, 2);
            header += 1 + (count == 0 ? 0 : 2 + count);
        }
        return header == fields.count();
    }

    private int updatedRow(RowVector vector, int side, int row, int at) {
        Fields fields = vector.fields();
        int kdos = vector.kdo() + 1;
        int flags = fields.u8(kdos, RowVector.ROW_KDO_LENGTH * row + 16);
        // Column positions count within the piece, so they are known only for the piece that is the row's start.
        if ((flags & (RowVector.HEAD | RowVector.FIRST | Piece.FRAGMENT)) != (RowVector.HEAD | RowVector.FIRST)) {
            throw new UndecodableException(Undecoded.Kind.UNKNOWN_OPERATION, "an array update of chained rows");
        }
        int count = fields.u8(kdos, RowVector.ROW_KDO_LENGTH * row + 23);
        int end = columns.putPacked(side, fields.u16(kdos + 1, 2 * row) + 1, count, 0, fields, kdos + 3, at);
        int next = at + fields.u16(kdos + 2, 2 * row);
        if (end > next) {
            throw UndecodableException.malformed("a row of an array update is longer than its stated length");
        }
        return next;
    }
}
