package io.redohub.bench;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.redohub.proto.runtime.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;

/** Another redo reader, behind a shell command that times it and counts the rows that it finds. */
record PeerReader(String command) {
    double time(Redo redo) throws IOException {
        Process process = new ProcessBuilder(
                        "sh",
                        "-c",
                        command + " \"$@\"",
                        "sh",
                        redo.logs().toString(),
                        redo.dictionary().toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        int exit = process.onExit().join().exitValue();
        JsonNode result = parse(output);
        if (exit != 0
                || result.path("seconds").asDouble() <= 0
                || !result.path("rows").isIntegralNumber()) {
            throw new WrongResult(
                    "The --peer command must exit with 0 and print one line of JSON with seconds and rows."
                            + " It exited with " + exit + " and printed: " + output.strip());
        }
        WrongResult.unlessEqual(
                "Row changes that the peer found", result.path("rows").asLong(), redo.changes());
        return result.path("seconds").asDouble();
    }

    private static JsonNode parse(String output) {
        try {
            return Json.MAPPER.readTree(output);
        } catch (JsonProcessingException notJson) {
            return Json.MAPPER.missingNode();
        }
    }
}
