package io.redohub.hub.redo;

import io.redohub.hub.redo.log.LogId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Notices what changes a wanted table without an ordinary undo and row vector, so that none of it is passed over. */
final class UndecodedDetector {
    /** DDL markers of these subtypes are not statements on a table, and have other layouts. */
    private static final Set<Integer> OTHER_DDL_SUBTYPES = Set.of(4, 5, 6, 8, 9, 10);

    private static final int LONGEST_STATEMENT = 300;
    private static final int LOB_OPERATION_STARTS = 1;
    private static final int WHOLE_BLOCK = 6;
    private static final int TABLE_BLOCK = 1;

    private final Scope scope;
    private final Transactions transactions;

    UndecodedDetector(Scope scope, Transactions transactions) {
        this.scope = scope;
        this.transactions = transactions;
    }

    /** Rows, direct loads, markers and LOBs. Most other redo is about indexes and space. */
    static boolean looksAt(int layer) {
        return layer == Vector.ROW_LAYER || layer == 19 || layer == 24 || layer == 26;
    }

    /** Looks at a vector that no undo has claimed. */
    void inspect(Vector vector, long scn, LogId log) {
        Fields fields = vector.fields();
        int opcode = vector.opcode();
        if (vector.isEncrypted()) {
            if (vector.layer() == Vector.ROW_LAYER || opcode == Vector.DIRECT_BLOCK) {
                onSegment(vector, vector.dataObjectId(), Undecoded.Kind.ENCRYPTED, "", scn, log);
            }
            return;
        }
        switch (opcode) {
            case Vector.DDL -> ddl(vector, scn);
            case Vector.LOB_MARKER -> {
                if (fields.length(1) > 0 && fields.u8(1, 0) == LOB_OPERATION_STARTS) {
                    note(vector, fields.xid(2, 4), scn, new Undecoded(Undecoded.Kind.LOB, fields.i32(2, 36), ""));
                }
            }
            case Vector.DIRECT_BLOCK -> {
                if (fields.length(1) > 0 && fields.u8(1, 0) == WHOLE_BLOCK && fields.u8(0, 0) == TABLE_BLOCK) {
                    onSegment(vector, fields.i32(0, 4), Undecoded.Kind.DIRECT_LOAD, "", scn, log);
                }
            }
            case Vector.INVALIDATE_RANGE, Vector.INVALIDATE_BLOCKS, Vector.INVALIDATE_LOB ->
                onSegment(vector, vector.dataObjectId(), Undecoded.Kind.NOLOGGING, "", scn, log);
            default -> {
                if (vector.layer() == Vector.ROW_LAYER && changesRows(vector)) {
                    String detail = "operation " + vector.name() + " with no undo";
                    onSegment(vector, vector.dataObjectId(), Undecoded.Kind.UNKNOWN_OPERATION, detail, scn, log);
                }
            }
        }
    }

    private static boolean changesRows(Vector vector) {
        return switch (vector.opcode() & 0xff) {
            case RowVector.LOCK, RowVector.LOGMINER_NOTE, RowVector.CLUSTER_KEY_INDEX, RowVector.CLUSTER_KEY_LINK ->
                false;
            default -> true;
        };
    }

    /** An index's undo carries supplemental data only when the index is the table. */
    void inspectIndexUndo(Vector undo, long scn) {
        Fields fields = undo.fields();
        int objectId = fields.i32(1, 0);
        if (scope.hasObject(objectId) && fields.length(3) > 2 && (fields.u8(3, 2) & 0x80) != 0) {
            note(undo, fields.xid(0, 8), scn, new Undecoded(Undecoded.Kind.INDEX_ORGANIZED, objectId, ""));
        }
    }

    /** A truncation's undo names only the old segment. */
    void inspectTruncateUndo(Vector undo, long scn) {
        Fields fields = undo.fields();
        int segment = fields.i32(1, 4);
        if (scope.hasSegment(undo.container(), segment)) {
            Undecoded what =
                    new Undecoded(Undecoded.Kind.DDL, scope.objectOfSegment(segment), "TRUNCATE of segment " + segment);
            transactions.get(undo.container(), fields.xid(0, 8), scn, null).note(what);
        }
    }

    private void ddl(Vector marker, long scn) {
        Fields fields = marker.fields();
        // Only a statement's first fragment names its objects.
        if (OTHER_DDL_SUBTYPES.contains(fields.u16(0, 16)) || fields.u16(0, 18) > 1) {
            return;
        }
        List<Integer> objects = new ArrayList<>(List.of(scope.objectNamed(fields.text(8), fields.text(9))));
        if (fields.length(3) == 12) {
            objects.add(fields.i32(3, 4));
        }
        for (int at = 0; at + 4 <= fields.length(11); at += 4) {
            objects.add(fields.i32(11, at));
        }
        int objectId = objects.stream()
                .filter(id -> id != Scope.NO_OBJECT && scope.hasObject(id))
                .findFirst()
                .orElse(Scope.NO_OBJECT);
        String statement = fields.text(7).strip().replaceAll("[\\s\\p{Cntrl}]+", " ");
        if (statement.length() > LONGEST_STATEMENT) {
            statement = statement.substring(0, LONGEST_STATEMENT) + "...";
        }
        note(marker, fields.xid(0, 4), scn, new Undecoded(Undecoded.Kind.DDL, objectId, statement));
    }

    private void note(Vector vector, long xid, long scn, Undecoded what) {
        if (scope.hasObject(what.objectId()) && scope.hasContainer(vector.container())) {
            transactions.named(vector.container(), xid, scn).note(what);
        }
    }

    private void onSegment(Vector vector, int segment, Undecoded.Kind kind, String detail, long scn, LogId log) {
        if (scope.hasSegment(vector.container(), segment)) {
            String where = (detail.isEmpty() ? "" : detail + ", ") + "data object " + Integer.toUnsignedString(segment);
            transactions.report(scn, new Undecoded(kind, scope.objectOfSegment(segment), where), log);
        }
    }
}
