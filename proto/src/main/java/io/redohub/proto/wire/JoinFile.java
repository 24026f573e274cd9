package io.redohub.proto.wire;

import com.fasterxml.jackson.databind.JsonNode;
import io.redohub.proto.model.Failure;
import io.redohub.proto.runtime.HostPort;
import io.redohub.proto.runtime.Json;
import java.nio.file.Path;

/**
 * All that an agent needs to reach its hub. It is a secret, since it holds the site's credential.
 *
 * @param hub the hub's {@code HOST:PORT}
 * @param fingerprint the SHA-256 of the hub's certificate, in hex: the only certificate that the agent trusts
 */
public record JoinFile(int format, String hub, String fingerprint, String site, String credential) {
    public static final int FORMAT = 1;

    private static final String CURE = "Use the file exactly as `redohub site add` printed it.";

    public static JoinFile read(Path file) {
        JsonNode root = Json.read(file, "join file", CURE);
        int format = root.path("format").asInt();
        if (format > FORMAT) {
            throw new Failure("The join file " + file + " comes from a newer redohub.", "Upgrade this agent.");
        }
        return new JoinFile(
                format,
                field(file, root, "hub", HostPort.PATTERN.pattern()),
                field(file, root, "fingerprint", "\\p{XDigit}{64}"),
                field(file, root, "site", ".+"),
                field(file, root, "credential", ".+"));
    }

    private static String field(Path file, JsonNode root, String name, String pattern) {
        String value = root.path(name).asText().strip();
        if (!value.matches(pattern)) {
            throw new Failure("The join file " + file + " has no valid \"" + name + "\".", CURE);
        }
        return value;
    }

    public HostPort address() {
        return HostPort.parse(hub);
    }

    @Override
    public String toString() {
        return "site " + site + " of the hub at " + hub;
    }
}
