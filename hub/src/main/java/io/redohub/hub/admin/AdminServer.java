package io.redohub.hub.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.javalin.Javalin;
import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import io.javalin.http.HttpStatus;
import io.javalin.json.JavalinJackson;
import io.javalin.util.JavalinException;
import io.redohub.hub.site.NoSuchSite;
import io.redohub.hub.site.Sites;
import io.redohub.hub.stream.StreamView;
import io.redohub.proto.model.Failure;
import io.redohub.proto.runtime.HostPort;
import io.redohub.proto.runtime.Json;
import io.redohub.proto.wire.JoinFile;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the admin API. Every request needs the bearer token. */
public final class AdminServer implements AutoCloseable {
    /** Files in the data folder, through which commands on the hub's host find it. */
    public static final String TOKEN_FILE = "admin.token";

    public static final String URL_FILE = "admin.url";

    private static final Logger LOG = LoggerFactory.getLogger(AdminServer.class);

    private final StreamView stream;
    private final Sites sites;
    private final java.util.function.BiFunction<String, String, JoinFile> joinFiles;
    private final byte[] authorization;
    private final Javalin server;

    /** {@code joinFiles} makes a join file from a site's name and credential. */
    public AdminServer(
            HostPort address,
            String token,
            StreamView stream,
            Sites sites,
            java.util.function.BiFunction<String, String, JoinFile> joinFiles) {
        this.stream = stream;
        this.sites = sites;
        this.joinFiles = joinFiles;
        authorization = ("Bearer " + token).getBytes(UTF_8);
        server = Javalin.create(config -> {
            config.startup.showJavalinBanner = false;
            config.startup.showOldJavalinVersionWarning = false;
            config.jsonMapper(new JavalinJackson(Json.MAPPER, false));
            route(config.routes);
        });
        try {
            server.start(address.host(), address.port());
        } catch (JavalinException error) {
            throw address.cannotListen("--admin", error);
        }
    }

    private void route(RoutesConfig routes) {
        routes.before(this::authorize);
        routes.get("/api/status", request -> request.json(HubStatus.of(stream, sites)));
        routes.post("/api/sites", this::addSite);
        routes.post("/api/sites/{name}/pause", request -> change(request, name -> sites.setPaused(name, true)));
        routes.post("/api/sites/{name}/resume", request -> change(request, name -> sites.setPaused(name, false)));
        routes.delete("/api/sites/{name}", request -> change(request, sites::remove));
        routes.get(
                "/metrics",
                request -> HubMetrics.write(
                        HubStatus.of(stream, sites),
                        request.contentType(HubMetrics.CONTENT_TYPE).outputStream()));

        routes.exception(Exception.class, (bug, request) -> {
            LOG.error("The admin request {} failed.", request.path(), bug);
            error(request, 500, "The hub could not answer. Please report this, with its log.");
        });
        routes.exception(
                Failure.class,
                (failure, request) -> error(request, failure instanceof NoSuchSite ? 404 : 409, failure.message()));
        routes.exception(
                HttpResponseException.class,
                (refusal, request) -> error(request, refusal.getStatus(), String.valueOf(refusal.getMessage())));
    }

    private void authorize(Context request) {
        String offered = Objects.requireNonNullElse(request.header("Authorization"), "");
        if (!MessageDigest.isEqual(offered.getBytes(UTF_8), authorization)) {
            request.header("WWW-Authenticate", "Bearer");
            throw new HttpResponseException(
                    HttpStatus.UNAUTHORIZED.getCode(),
                    "The admin token is missing or wrong. Use the one in the hub's " + TOKEN_FILE
                            + ", as a bearer token.");
        }
    }

    private void addSite(Context request) throws IOException {
        NewSite site;
        try {
            site = Json.MAPPER.readValue(request.bodyAsBytes(), NewSite.class);
        } catch (JsonProcessingException malformed) {
            site = null;
        }
        if (site == null || site.name() == null) {
            throw new HttpResponseException(
                    HttpStatus.BAD_REQUEST.getCode(), "Send JSON like {\"name\": \"leeds\", \"from_scn\": 1200}.");
        }
        long floor = stream.head().floor();
        if (site.fromScn() == null) {
            throw new Failure(
                    "This hub reads only log files, so it cannot load a site.",
                    "Give --from-scn N, where the site's tables hold the data as of SCN N already, or are to start empty there."
                            + " The lowest that this hub can serve is " + floor + ".");
        }
        request.status(HttpStatus.CREATED)
                .json(joinFiles.apply(site.name(), sites.add(site.name(), site.fromScn(), floor)));
    }

    private static void change(Context request, Consumer<String> action) {
        action.accept(request.pathParam("name"));
        request.status(HttpStatus.NO_CONTENT);
    }

    private static void error(Context request, int status, String message) {
        request.status(status).json(Map.of("error", message));
    }

    public int port() {
        return server.port();
    }

    @Override
    public void close() {
        server.stop();
    }
}
