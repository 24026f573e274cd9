package io.redohub.proto.runtime;

/**
 * A top-level command of {@code redohub}: a picocli {@code @Command} class, listed in {@code META-INF/services}. So one
 * launcher serves whichever of hub, agent and demo are on the class path.
 */
public interface Subcommand {}
