package io.redohub.e2e.simulation;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.slf4j.LoggerFactory;

/** What happened in a run, and when. From {@link #start} to {@link #stop} it takes in the product's log too. */
final class Trace extends AppenderBase<ILoggingEvent> {
    private final Logger productLog = (Logger) LoggerFactory.getLogger("io.redohub");
    private final List<String> lines = new ArrayList<>();
    private final Set<Incident> incidents = EnumSet.noneOf(Incident.class);
    private final Scheduler scheduler;
    private final Path folder;

    Trace(Scheduler scheduler, Path folder) {
        this.scheduler = scheduler;
        this.folder = folder;
    }

    void note(String what) {
        lines.add(Duration.ofNanos(scheduler.now()).toString().substring("PT".length()) + " " + what);
    }

    void record(Incident incident, Object where) {
        incidents.add(incident);
        note(incident + " " + where);
    }

    /** For what can happen at every step, and would drown the rest. */
    void recordFirst(Incident incident, Object where) {
        if (!incidents.contains(incident)) {
            record(incident, where);
        }
    }

    List<String> lines() {
        return lines;
    }

    Set<Incident> incidents() {
        return incidents;
    }

    @Override
    public void start() {
        super.start();
        productLog.setAdditive(false);
        productLog.addAppender(this);
    }

    @Override
    protected void append(ILoggingEvent event) {
        // The folder's name is the one thing that differs between two runs of a seed.
        note(event.getLevel() + " " + event.getFormattedMessage().replace(folder.toString(), "."));
    }

    @Override
    public void stop() {
        productLog.detachAppender(this);
        productLog.setAdditive(true);
        super.stop();
    }
}
