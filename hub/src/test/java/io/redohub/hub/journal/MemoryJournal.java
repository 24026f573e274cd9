package io.redohub.hub.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.redohub.proto.model.Failure;
import io.redohub.proto.wire.Block;
import io.redohub.proto.wire.BlockHeader;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** A journal whose disk can lose power: of what was not committed, any part may then survive, or none. */
public final class MemoryJournal implements Journal {
    private final List<Block> blocks = new ArrayList<>();
    private int durable;
    private BlockHeader head;
    private int capacity = Integer.MAX_VALUE;

    /** Loses a random part of what was not committed, and recovers as a new process would. */
    public void losePower(SplittableRandom random) {
        blocks.subList(random.nextInt(durable, blocks.size() + 1), blocks.size())
                .clear();
        commit();
        discardTail();
    }

    /** As when the operator deletes damaged segments. */
    public void cutBackTo(int blockCount) {
        blocks.subList(blockCount, blocks.size()).clear();
        commit();
    }

    public void setFull(boolean full) {
        fillAfter(full ? 0 : Integer.MAX_VALUE);
    }

    /** Makes the disk full once the journal has this many blocks. */
    public void fillAfter(int blockCount) {
        capacity = blockCount;
    }

    @Override
    public BlockHeader head() {
        return head;
    }

    @Override
    public void append(Block block) {
        if (block.header().number() != blocks.size() + 1) {
            throw new IllegalArgumentException("Block " + block.header().number() + " is not the next");
        }
        if (blocks.size() >= capacity) {
            throw new Failure("The disk is full.", "Free some space.");
        }
        blocks.add(block);
    }

    @Override
    public void commit() {
        durable = blocks.size();
        head = null;
        for (int i = durable - 1; i >= 0 && head == null; i--) {
            head = blocks.get(i).header().whole() ? blocks.get(i).header() : null;
        }
    }

    @Override
    public void discardTail() {
        durable = head == null ? 0 : (int) head.number();
        blocks.subList(durable, blocks.size()).clear();
    }

    @Override
    public void clear() {
        head = null;
        discardTail();
    }

    @Override
    public Reader reader() {
        return new Reader() {
            @Override
            public Block read(long number) {
                assertThat(number).as("a block that is read must be durable").isLessThanOrEqualTo(head.number());
                return blocks.get((int) number - 1);
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public void close() {}
}
