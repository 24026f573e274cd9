package io.redohub.simulator.redo;

import io.redohub.simulator.log.Fields;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** A place at which an undo record is split between two blocks: before a field, or some bytes into it. */
record UndoCut(int field, int offset) {
    /** The transaction entry and the row operation always stay together in the head. */
    private static final int HEAD_FIELDS = 2;

    /** The bounds of up to the wanted number of parts, from the start of the body to its end. */
    static List<UndoCut> choose(Fields body, int parts, SplittableRandom random) {
        List<UndoCut> candidates = new ArrayList<>();
        for (int field = HEAD_FIELDS; field < body.count(); field++) {
            candidates.add(new UndoCut(field, 0));
            int words = (body.length(field) - 1) / 4;
            if (words > 0) {
                candidates.add(new UndoCut(field, 4 * (1 + random.nextInt(words))));
            }
        }
        while (candidates.size() >= parts) {
            candidates.remove(random.nextInt(candidates.size()));
        }
        candidates.add(0, new UndoCut(0, 0));
        candidates.add(new UndoCut(body.count(), 0));
        return candidates;
    }

    boolean isInsideField() {
        return offset > 0;
    }

    /** Replaces the part's fields with what lies between this cut and the next. */
    void copyUpTo(UndoCut end, Fields body, Fields part) {
        part.clear();
        int lastField = end.isInsideField() ? end.field : end.field - 1;
        for (int i = field; i <= lastField; i++) {
            part.addPart(body, i, i == field ? offset : 0, i == end.field ? end.offset : body.length(i));
        }
    }
}
