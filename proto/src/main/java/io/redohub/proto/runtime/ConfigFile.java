package io.redohub.proto.runtime;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.redohub.proto.model.Failure;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/**
 * Supplies the options that the command line leaves out from the YAML file named by {@code --config}. One file can
 * serve several commands, so a key is an error only if no command has it.
 */
final class ConfigFile implements CommandLine.IDefaultValueProvider {
    static final String OPTION = "--config";

    private final CommandLine root;
    private final Supplier<@Nullable Path> file;
    private @Nullable Map<String, String> values;

    ConfigFile(CommandLine root, Supplier<@Nullable Path> file) {
        this.root = root;
        this.file = file;
    }

    @Override
    public @Nullable String defaultValue(ArgSpec argument) {
        Path path = file.get();
        if (path == null || !(argument instanceof OptionSpec option)) {
            return null;
        }
        if (values == null) {
            try {
                values = read(path);
            } catch (Failure failure) {
                throw new ParameterException(option.command().commandLine(), failure.message());
            }
        }
        return values.get(key(option));
    }

    private Map<String, String> read(Path path) {
        JsonNode tree = parse(path);
        if (!tree.isObject() && !tree.isMissingNode() && !tree.isNull()) {
            throw new Failure(
                    "The config file " + path + " is not a list of options.",
                    "Write one to a line, like `data: /srv/hub`.");
        }
        Set<String> known = keys(root).collect(Collectors.toCollection(TreeSet::new));
        Map<String, String> found = new HashMap<>();
        for (Map.Entry<String, JsonNode> entry : tree.properties()) {
            String key = entry.getKey()
                    .strip()
                    .toLowerCase(Locale.ROOT)
                    .replace('_', '-')
                    .replaceFirst("^--", "");
            String subject = "The config file " + path + " has ";
            if (!known.contains(key)) {
                throw new Failure(subject + "an unknown key '" + entry.getKey() + "'.", Spelling.suggest(key, known));
            }
            if (entry.getValue().isContainerNode() || entry.getValue().isNull()) {
                throw new Failure(subject + "no single value for '" + key + "'.", "Give it one, or remove the key.");
            }
            if (found.put(key, entry.getValue().asText().strip()) != null) {
                throw new Failure(subject + "the key '" + key + "' twice.", "Remove one.");
            }
        }
        return found;
    }

    private static JsonNode parse(Path path) {
        try {
            return YAMLMapper.builder()
                    .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
                    .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .build()
                    .readTree(TextFile.read(path));
        } catch (JsonProcessingException error) {
            throw new Failure(
                    "The config file " + path + " is not valid YAML" + Json.place(error) + ".",
                    "Write one `key: value` to a line, with no tabs.",
                    error);
        }
    }

    private static Stream<String> keys(CommandLine command) {
        return Stream.concat(
                command.getCommandSpec().options().stream()
                        .filter(option -> !option.usageHelp() && !option.versionHelp())
                        .filter(option -> !option.longestName().equals(OPTION))
                        .map(ConfigFile::key),
                command.getSubcommands().values().stream().flatMap(ConfigFile::keys));
    }

    private static String key(OptionSpec option) {
        return option.longestName().substring("--".length());
    }
}
