package io.redohub.hub.site;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A site, for the operator.
 *
 * @param state {@code new}, {@code offline}, {@code live}, {@code catching-up}, {@code paused} or {@code stopped}
 * @param reported whether an agent has ever reported; until one has, {@code position} is only where it will start
 * @param lagSeconds for how long the journal has held something that the site has not applied
 * @param changes row changes applied since the hub started
 * @param problem why it is stopped, with the cure
 */
public record SiteStatus(
        String name,
        String state,
        String stream,
        long position,
        boolean reported,
        long lagSeconds,
        long changes,
        @Nullable String problem,
        List<String> staleTables) {}
