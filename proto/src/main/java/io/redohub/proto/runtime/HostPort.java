package io.redohub.proto.runtime;

import io.redohub.proto.model.Failure;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An address as users type it: {@code HOST:PORT}, with an IPv6 host in brackets. */
public record HostPort(String host, int port) {
    public static final Pattern PATTERN = Pattern.compile("(?:\\[([^\\]]+)]|([^\\s:/\\[\\]]+)):(\\d{1,5})");

    private static final int HIGHEST_PORT = 65_535;

    public static HostPort parse(String text) {
        Matcher parts = PATTERN.matcher(text.strip());
        if (!parts.matches() || Integer.parseInt(parts.group(3)) > HIGHEST_PORT) {
            throw new Failure("'" + text + "' is not an address.", "Write it as HOST:PORT, like hub.example.com:7420.");
        }
        return new HostPort(parts.group(parts.group(1) == null ? 2 : 1), Integer.parseInt(parts.group(3)));
    }

    /** Why a server could not bind this address, which {@code option} set. */
    public Failure cannotListen(String option, Throwable error) {
        Throwable root = Failure.rootOf(error);
        return new Failure(
                "Cannot listen on " + this + ": " + Objects.toString(root.getMessage(), "the host is unknown") + ".",
                "Stop what holds that port, or choose another address with " + option + ".",
                error);
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
