package dev.redlock.kotlin;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jetbrains.kotlin.cli.common.ExitCode;
import org.jetbrains.kotlin.cli.jvm.K2JVMCompiler;
import org.jetbrains.kotlin.config.KotlinCompilerVersion;
import org.springframework.util.ClassUtils;
import org.springframework.util.DigestUtils;

/** The sources in src/test/kotlin, compiled in this JVM with each code generation strategy. */
enum KotlinFixtures {
    /** Lambdas through invokedynamic, and JVM default methods. */
    CURRENT_DEFAULTS,

    /** The defaults of Kotlin 1.9, which Boot 3.5 manages: a class per lambda, and DefaultImpls. */
    LAMBDA_CLASSES("-Xlambdas=class", "-Xsam-conversions=class", "-jvm-default=disable");

    private static final Path SOURCE_DIRECTORY = Path.of("src/test/kotlin");

    private static final Map<KotlinFixtures, ClassLoader> CLASS_LOADERS = new ConcurrentHashMap<>();

    private final String options;

    KotlinFixtures(String... options) {
        this.options = String.join(" ", options);
    }

    Class<?> loadClass(String name) {
        return ClassUtils.resolveClassName(name, getClassLoader());
    }

    ClassLoader getClassLoader() {
        return CLASS_LOADERS.computeIfAbsent(this, _ -> {
            try {
                return new URLClassLoader(
                        new URL[] {compileSources().toUri().toURL()}, KotlinFixtures.class.getClassLoader());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    /** The output directory is named by a hash of the input, so the run on the second Boot line compiles nothing. */
    private Path compileSources() throws IOException {
        StringBuilder input = new StringBuilder(KotlinCompilerVersion.VERSION + options);
        try (Stream<Path> sources = Files.list(SOURCE_DIRECTORY)) {
            for (Path source : sources.sorted().toList()) {
                input.append(Files.readString(source));
            }
        }
        String hash = DigestUtils.md5DigestAsHex(input.toString().getBytes(StandardCharsets.UTF_8));
        Path outputDirectory = Path.of("target", "kotlin-" + hash);
        if (!Files.exists(outputDirectory)) {
            Path temporaryDirectory = Files.createTempDirectory(Path.of("target"), "kotlinc");
            String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                    .filter(entry -> !entry.contains("-embeddable"))
                    .collect(Collectors.joining(File.pathSeparator));
            List<String> arguments = new ArrayList<>(
                    List.of(("-no-stdlib -nowarn -java-parameters -jvm-target 25 " + options).split(" ")));
            arguments.addAll(
                    List.of("-cp", classPath, "-d", temporaryDirectory.toString(), SOURCE_DIRECTORY.toString()));
            ExitCode exitCode = new K2JVMCompiler().exec(System.err, arguments.toArray(String[]::new));
            if (exitCode != ExitCode.OK) {
                throw new IllegalStateException("The Kotlin compiler exited with " + exitCode + "; see System.err");
            }
            Files.move(temporaryDirectory, outputDirectory);
        }
        return outputDirectory;
    }
}
