package io.redohub.simulator.storage;

import io.redohub.simulator.redo.BlockChange;
import io.redohub.simulator.redo.PieceOperations;
import io.redohub.simulator.redo.RowAddress;
import io.redohub.simulator.redo.RowOperation;
import io.redohub.simulator.redo.SegmentId;
import io.redohub.simulator.redo.Supplement;
import io.redohub.simulator.redo.TableChange;
import io.redohub.simulator.schema.SupplementalLogging;
import io.redohub.simulator.schema.TableDefinition;
import java.util.ArrayList;
import java.util.List;

/** Collects the piece operations of one row change, and gives them the supplemental data that makes them one. */
final class ChangeSequence {
    private record Step(
            RowAddress address,
            RowOperation redo,
            RowOperation undo,
            int undoStart,
            int redoStart,
            Supplement.Columns logged) {}

    private final List<Step> steps = new ArrayList<>(1);

    void add(
            RowAddress address,
            RowOperation redo,
            RowOperation undo,
            int undoStart,
            int redoStart,
            Supplement.Columns logged) {
        steps.add(new Step(address, redo, undo, undoStart, redoStart, logged));
    }

    void insertPiece(StoredRow row, int piece) {
        RowLayout layout = row.layout();
        RowAddress address = layout.address(piece);
        RowOperation insert = new PieceOperations.Insert(layout.image(piece, row.columns()));
        add(
                address,
                insert,
                PieceOperations.OnSlot.delete(address),
                0,
                layout.span(piece).startNumber(),
                Supplement.Columns.NONE);
    }

    void deletePiece(StoredRow row, int piece, Supplement.Columns logged) {
        RowLayout layout = row.layout();
        RowAddress address = layout.address(piece);
        RowOperation restore = new PieceOperations.Insert(layout.image(piece, row.columns()));
        add(
                address,
                PieceOperations.OnSlot.delete(address),
                restore,
                layout.span(piece).startNumber(),
                0,
                logged);
    }

    void lockPiece(RowAddress address) {
        RowOperation lock = PieceOperations.OnSlot.lock(address);
        add(address, lock, lock, 0, 0, Supplement.Columns.NONE);
    }

    List<BlockChange> finish(SegmentId segment, TableDefinition table, Supplement.Statement statement, RowAddress row) {
        List<BlockChange> changes = new ArrayList<>(steps.size());
        for (Step step : steps) {
            // These two name no slot in the usual place, so the row's address must be spelt out.
            boolean hidesSlot =
                    step.redo instanceof PieceOperations.LogOnly || step.redo instanceof PieceOperations.Relink;
            Supplement supplement = table.logging() == SupplementalLogging.NONE
                    ? null
                    : new Supplement(
                            statement,
                            changes.isEmpty(),
                            changes.size() == steps.size() - 1,
                            step.undoStart,
                            step.redoStart,
                            step.address.equals(row) && !hidesSlot ? null : row,
                            step.logged);
            changes.add(new TableChange(segment, step.redo, step.undo, supplement));
        }
        return changes;
    }
}
