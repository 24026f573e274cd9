package io.redohub.hub.site;

import io.redohub.proto.model.Failure;
import io.redohub.proto.runtime.Spelling;
import java.util.Collection;

/** A command named a site that the hub does not have. */
public final class NoSuchSite extends Failure {
    private static final long serialVersionUID = 1;

    public NoSuchSite(String name, Collection<String> known) {
        super(
                "There is no site named '" + name + "'.",
                known.isEmpty() ? "Add it with `redohub site add`." : Spelling.suggest(name, known));
    }
}
