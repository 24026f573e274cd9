package io.redohub.simulator.log;

/** The layer and code of a change vector, written 11.2 in Oracle's dumps. */
public record Opcode(int layer, int code) {}
