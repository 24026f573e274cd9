package io.redohub.e2e.simulation;

import java.util.EnumSet;
import java.util.Set;

/** Faults that lie in wait on one host, for a moment too brief to hit by chance. */
final class Traps {
    private final Set<Incident> armed = EnumSet.noneOf(Incident.class);
    private final Trace trace;
    private final String host;

    Traps(Environment env, String host) {
        this.host = host;
        trace = env.trace();
        env.repairs().whenHealing(armed::clear);
    }

    void arm(Incident incident) {
        armed.add(incident);
    }

    /** Asked when the moment for an incident has come. If the answer is yes, the caller must bring it about. */
    boolean springs(Incident incident) {
        boolean sprung = armed.remove(incident);
        if (sprung) {
            trace.record(incident, host);
        }
        return sprung;
    }
}
