package io.redohub.simulator.redo;

import io.redohub.simulator.log.Container;
import io.redohub.simulator.log.Fields;
import io.redohub.simulator.log.LogWriter;
import io.redohub.simulator.log.Opcode;
import io.redohub.simulator.log.RedoRecord;
import io.redohub.simulator.log.Validity;
import java.util.List;
import java.util.SplittableRandom;

/** What all transactions of an instance share: the log, the habits of its undo, and room to build an undo in. */
public final class RedoThread {
    private static final List<Opcode> UPKEEP =
            List.of(new Opcode(4, 1), new Opcode(13, 22), new Opcode(13, 24), new Opcode(14, 4), new Opcode(22, 5));
    private static final int BITMAP_BLOCK_CLASS = 8;

    final LogWriter log;
    final SplittableRandom random;
    final boolean inMemoryUndo;
    final Fields undoBody;
    final Fields undoPart;

    public RedoThread(LogWriter log, boolean inMemoryUndo, SplittableRandom random) {
        this.log = log;
        this.random = random;
        this.inMemoryUndo = inMemoryUndo;
        this.undoBody = log.newFields();
        this.undoPart = log.newFields();
    }

    /** Writes block cleanouts and space management for a segment, which belong to no transaction. */
    public void writeUpkeep(Container container, SegmentId segment, int vectors) {
        RedoRecord record = log.startRecord(container);
        for (int i = 0; i < vectors; i++) {
            record.fields().add(8 + 4 * random.nextInt(8));
            Opcode opcode = UPKEEP.get(random.nextInt(UPKEEP.size()));
            record.addBlockChange(opcode, BITMAP_BLOCK_CLASS, segment.headerBlock() - 1, segment.dataObjectId());
        }
        log.append(Validity.CHANGES);
    }

    /** True once in so many calls, and never for a tidy log. */
    public boolean untidily(int oneIn) {
        return log.format().untidy() && random.nextInt(oneIn) == 0;
    }

    Fields undoOf(BlockChange change) {
        undoBody.clear();
        change.writeUndo(undoBody);
        return undoBody;
    }
}
