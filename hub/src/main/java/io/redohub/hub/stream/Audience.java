package io.redohub.hub.stream;

import java.util.List;

/** The sites that a stream feeds, as far as the stream must know them. */
public interface Audience {
    boolean isEmpty();

    /** The names of the sites that have been sent anything at or after a position. */
    List<String> sitesAtOrPast(long position);
}
