package io.redohub.agent.apply;

/** The things that an agent asks of its target, in the order in which it needs them to work. */
enum Stage {
    /** Reaching the cursor, to claim it or to see that it is still there. */
    CLAIM,
    ADOPT,
    APPLY
}
