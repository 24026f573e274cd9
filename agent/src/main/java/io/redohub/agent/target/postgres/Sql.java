package io.redohub.agent.target.postgres;

import java.util.List;

/** One statement with its parameters. Names in its text are quoted, and values are never in it. */
record Sql(String text, List<Object> parameters) {
    static Sql of(String text, Object... parameters) {
        return new Sql(text, List.of(parameters));
    }
}
