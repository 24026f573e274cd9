package io.redohub.proto.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.redohub.proto.model.Failure;
import io.redohub.proto.runtime.HostPort;
import io.redohub.proto.runtime.Json;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JoinFileTest {
    private static final JoinFile JOIN = new JoinFile(1, "[::1]:7420", "ab".repeat(32), "leeds", "s3cret");

    @TempDir
    Path folder;

    /** PowerShell's redirection writes UTF-16, and Notepad adds a byte order mark. */
    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE"})
    void isReadAsWindowsSavesIt(String charset) throws IOException {
        Path file = Files.writeString(
                folder.resolve("join"), "\ufeff" + Json.pretty(JOIN).replace("\n", "\r\n"), Charset.forName(charset));

        assertThat(JoinFile.read(file)).isEqualTo(JOIN);
        assertThat(JoinFile.read(file).address()).isEqualTo(new HostPort("::1", 7420));
    }

    @Test
    void aBrokenOneIsRefusedWithoutShowingItsSecret() throws IOException {
        Path file = Files.writeString(folder.resolve("join"), Json.pretty(JOIN).replace("\"s3cret\"", "s3cret"));

        assertThatThrownBy(() -> JoinFile.read(file))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("line 6")
                .hasMessageNotContaining("s3cret");
    }

    @Test
    void theEmptyFileThatAFailedCommandLeavesIsRefused() throws IOException {
        Path file = Files.createFile(folder.resolve("join"));

        assertThatThrownBy(() -> JoinFile.read(file))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("redohub site add");
    }
}
