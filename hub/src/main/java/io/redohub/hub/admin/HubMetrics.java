package io.redohub.hub.admin;

import com.codahale.metrics.MetricFilter;
import com.codahale.metrics.MetricRegistry;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.instrumentation.dropwizard.DropwizardExports;
import io.prometheus.metrics.instrumentation.dropwizard5.labels.CustomLabelMapper;
import io.prometheus.metrics.instrumentation.dropwizard5.labels.MapperConfig;
import io.redohub.hub.site.SiteStatus;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** A hub's status as Dropwizard metrics, in Prometheus's text format. All of one scrape come from one status. */
final class HubMetrics {
    static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

    private static final Map<String, ToLongFunction<HubStatus>> OF_HUB = Map.of(
            "position", HubStatus::position,
            "floor", HubStatus::floor,
            "capture_problem", hub -> hub.problem() == null ? 0 : 1,
            "capture_read_bytes", hub -> hub.capture().bytesRead(),
            "capture_transactions", hub -> hub.capture().transactions(),
            "capture_changes", hub -> hub.capture().changes(),
            "capture_open_transactions", hub -> hub.capture().openTransactions(),
            "capture_spilled_bytes", hub -> hub.capture().spilledBytes());

    private static final Map<String, ToLongFunction<SiteStatus>> OF_SITE = Map.of(
            "position",
            SiteStatus::position,
            "lag_seconds",
            SiteStatus::lagSeconds,
            "changes",
            SiteStatus::changes,
            "live",
            site -> site.state().equals("live") ? 1 : 0,
            "problem",
            site -> site.problem() == null ? 0 : 1,
            "stale_tables",
            site -> site.staleTables().size());

    private HubMetrics() {}

    static void write(HubStatus status, OutputStream out) throws IOException {
        MetricRegistry registry = new MetricRegistry();
        OF_HUB.forEach((name, value) -> registry.registerGauge("redohub_" + name, () -> value.applyAsLong(status)));
        List<MapperConfig> labels = new ArrayList<>();
        for (SiteStatus site : status.sites()) {
            OF_SITE.forEach((name, value) -> {
                // Dropwizard has no labels, and a site's name may not fit in a metric's, so each gets a number.
                String metric = "site.n" + labels.size();
                registry.registerGauge(metric, () -> value.applyAsLong(site));
                labels.add(new MapperConfig(metric, "redohub_site_" + name, Map.of("site", site.name())));
            });
        }
        DropwizardExports exports = labels.isEmpty()
                ? new DropwizardExports(registry)
                : new DropwizardExports(registry, MetricFilter.ALL, new CustomLabelMapper(labels));
        PrometheusTextFormatWriter.create().write(out, exports.collect());
    }
}
