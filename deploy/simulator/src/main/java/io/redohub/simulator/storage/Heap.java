package io.redohub.simulator.storage;

import io.redohub.simulator.redo.ArrayOperations;
import io.redohub.simulator.redo.BlockChange;
import io.redohub.simulator.redo.PackedColumns;
import io.redohub.simulator.redo.RowAddress;
import io.redohub.simulator.redo.RowOperation;
import io.redohub.simulator.redo.Supplement;
import io.redohub.simulator.redo.TableChange;
import io.redohub.simulator.schema.TableDefinition;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Plans the block changes of statements on one heap table. */
public final class Heap {
    private final TableDefinition table;
    private final Segment segment;

    public Heap(TableDefinition table, Segment segment) {
        this.table = table;
        this.segment = segment;
    }

    /** Finds room for a new row. An array insert takes fresh slots, so that its rows share blocks. */
    public StoredRow place(List<byte[]> columns, boolean reuseSlots) {
        List<RowLayout.Piece> pieces = new ArrayList<>(1);
        for (Span span : Span.cut(columns, 0, Span.storedColumns(columns), Span.MOST_COLUMNS, table.maxPieceBytes())) {
            int bytes = span.bytes(columns);
            pieces.add(new RowLayout.Piece(reuseSlots ? segment.reuseOrAppend(bytes) : segment.append(bytes), span));
        }
        return new StoredRow(new RowLayout(pieces), columns);
    }

    /** The tail is written first, and it is the tail's address that the supplemental data gives as the row's. */
    public List<BlockChange> insert(StoredRow row) {
        ChangeSequence sequence = new ChangeSequence();
        int last = row.layout().last();
        for (int piece = last; piece >= 0; piece--) {
            sequence.insertPiece(row, piece);
        }
        return sequence.finish(
                segment.id(), table, Supplement.Statement.INSERT, row.layout().address(last));
    }

    public List<BlockChange> delete(StoredRow row) {
        ChangeSequence sequence = new ChangeSequence();
        for (int piece = 0; piece < row.layout().pieceCount(); piece++) {
            sequence.deletePiece(row, piece, Supplement.Columns.NONE);
        }
        return sequence.finish(
                segment.id(), table, Supplement.Statement.DELETE, row.layout().head());
    }

    public List<BlockChange> lock(RowLayout row) {
        ChangeSequence sequence = new ChangeSequence();
        sequence.lockPiece(row.head());
        return sequence.finish(segment.id(), table, Supplement.Statement.LOCK, row.head());
    }

    public UpdatePlan planUpdate(StoredRow before, List<byte[]> after, BitSet assigned, UpdateShape shape) {
        BitSet listed = shape == UpdateShape.PACKED ? withoutGaps(assigned) : assigned;
        return new UpdatePlan(table, segment, before, after, listed, shape);
    }

    /** An array update has no supplemental data, so the columns that identify the row are listed with the rest. */
    public UpdatePlan planArrayUpdate(StoredRow before, List<byte[]> after, BitSet assigned) {
        BitSet listed = (BitSet) assigned.clone();
        IntStream.range(0, after.size()).filter(table::alwaysLogs).forEach(listed::set);
        return planUpdate(before, after, listed, UpdateShape.PACKED);
    }

    public List<BlockChange> arrayInsert(List<StoredRow> rows) {
        return inArrays(rows, Heap::footprint, this::insert, run -> array(insertRows(run), deleteRows(run)));
    }

    public List<BlockChange> arrayDelete(List<StoredRow> rows) {
        return inArrays(rows, Heap::footprint, this::delete, run -> array(deleteRows(run), insertRows(run)));
    }

    public List<BlockChange> arrayUpdate(List<UpdatePlan> plans) {
        return inArrays(
                plans,
                Heap::footprint,
                UpdatePlan::changes,
                run -> array(
                        new ArrayOperations.UpdateRows(
                                run.stream().map(plan -> plan.redoOf(0)).toList()),
                        new ArrayOperations.UpdateRows(
                                run.stream().map(plan -> plan.undoOf(0)).toList())));
    }

    private static BitSet withoutGaps(BitSet columns) {
        BitSet range = new BitSet();
        range.set(columns.nextSetBit(0), columns.length());
        return range;
    }

    /** The block of a row that can be part of an array operation, and the bytes that it adds to it. */
    private record Footprint(int block, int bytes) {}

    private static Optional<Footprint> footprint(StoredRow row) {
        RowLayout layout = row.layout();
        return layout.pieceCount() == 1
                ? Optional.of(
                        new Footprint(layout.head().block(), layout.span(0).bytes(row.columns())))
                : Optional.empty();
    }

    private static Optional<Footprint> footprint(UpdatePlan plan) {
        if (!plan.staysInOnePiece()) {
            return Optional.empty();
        }
        int bytes = Math.max(
                PackedColumns.length(plan.redoOf(0).values()),
                PackedColumns.length(plan.undoOf(0).values()));
        return Optional.of(new Footprint(plan.layout().head().block(), bytes));
    }

    /** Makes one change of each run of rows in the same block. Chained rows are changed one by one in between. */
    private static <T> List<BlockChange> inArrays(
            List<T> rows,
            Function<T, Optional<Footprint>> footprints,
            Function<T, List<BlockChange>> alone,
            Function<List<T>, BlockChange> together) {
        List<BlockChange> changes = new ArrayList<>();
        int start = 0;
        while (start < rows.size()) {
            int length = runLength(rows.subList(start, rows.size()), footprints);
            if (length == 0) {
                changes.addAll(alone.apply(rows.get(start++)));
            } else {
                changes.add(together.apply(rows.subList(start, start + length)));
                start += length;
            }
        }
        return changes;
    }

    private static <T> int runLength(List<T> rows, Function<T, Optional<Footprint>> footprints) {
        int length = 0;
        int block = 0;
        int bytes = 0;
        while (length < Math.min(rows.size(), ArrayOperations.MOST_ROWS) && bytes < TableDefinition.BLOCK_CAPACITY) {
            Footprint next = footprints.apply(rows.get(length)).orElse(null);
            if (next == null || (length > 0 && next.block() != block)) {
                break;
            }
            block = next.block();
            bytes += next.bytes();
            length++;
        }
        return length;
    }

    /** No array operation has been seen with supplemental data, so none is written. */
    private BlockChange array(RowOperation redo, RowOperation undo) {
        return new TableChange(segment.id(), redo, undo, null);
    }

    private static RowOperation insertRows(List<StoredRow> rows) {
        return new ArrayOperations.InsertRows(
                heads(rows),
                rows.stream().map(row -> row.layout().span(0).of(row.columns())).toList());
    }

    private static RowOperation deleteRows(List<StoredRow> rows) {
        return new ArrayOperations.DeleteRows(heads(rows));
    }

    private static List<RowAddress> heads(List<StoredRow> rows) {
        return rows.stream().map(row -> row.layout().head()).toList();
    }
}
