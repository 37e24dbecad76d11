package dev.redlock.testbed;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Loads this project's classes and resources as of version 0.1.0, and libraries from the test's class path. It compiles
 * them from the git history once, into the {@code target} directory of the module under test.
 */
final class ReleasedClassLoader extends URLClassLoader {
    private static final String COMMIT = "a28d3237a90a170887c796116573570917f13a52";
    private static final Map<String, ReleasedClassLoader> BY_MODULE = new ConcurrentHashMap<>();

    /** The Spring integration of the stores, which would need that version's starter. */
    private static final String EXCLUDED_SOURCES =
            ".*(AutoConfiguration|Properties|SharedSettings|ConditionalOnStore)\\.java";

    private ReleasedClassLoader(Path classDirectory) throws IOException {
        super(new URL[] {classDirectory.toUri().toURL()}, ReleasedClassLoader.class.getClassLoader());
    }

    static Class<?> loadClass(String module, String className) {
        try {
            return BY_MODULE.computeIfAbsent(module, ReleasedClassLoader::open).loadClass(className);
        } catch (ClassNotFoundException e) {
            throw new IllegalArgumentException("Module " + module + " of " + COMMIT + " has no " + className, e);
        }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith("dev.redlock.")) {
            return super.loadClass(name, resolve);
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : findClass(name);
        }
    }

    @Override
    public @Nullable URL getResource(String name) {
        return name.startsWith("dev/redlock/") ? findResource(name) : super.getResource(name);
    }

    private static ReleasedClassLoader open(String module) {
        Path classDirectory = Path.of("target", "released", COMMIT, module).toAbsolutePath();
        try {
            if (!Files.isDirectory(classDirectory)) {
                compile(module, classDirectory);
            }
            return new ReleasedClassLoader(classDirectory);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void compile(String module, Path classDirectory) throws IOException {
        List<String> modules = module.equals("redlock-core")
                ? List.of(module)
                : List.of("redlock-core", "redlock-stores/common", module);
        // Concurrent test JVMs must never see a partly written directory.
        Path staging = Files.createTempDirectory(Files.createDirectories(classDirectory.getParent()), "staging");
        try (ServerProcess tools = new ServerProcess("released")) {
            String gitRoot = "$(git -C \"$0\" rev-parse --show-toplevel)";
            for (String name : modules) {
                String script = "git -C \"" + gitRoot + "\" archive -o \"$PWD/main.tar\" " + COMMIT + ":" + name
                        + "/src/main && tar -xf main.tar -C \"$0\" --strip-components=1";
                tools.run(List.of("sh", "-c", script, staging.toString()));
            }
            List<String> javac = new ArrayList<>(List.of(
                    Path.of(System.getProperty("java.home"), "bin", "javac").toString(),
                    "-J-XX:TieredStopAtLevel=1",
                    "-J-XX:+UseSerialGC",
                    "-proc:none",
                    "-cp",
                    JvmCommand.getAbsoluteClassPath()));
            try (Stream<Path> files = Files.walk(staging)) {
                files.map(Path::toString)
                        .filter(file -> file.endsWith(".java") && !file.matches(EXCLUDED_SOURCES))
                        .forEach(javac::add);
            }
            tools.run(javac);
        }
        try {
            Files.move(staging, classDirectory, StandardCopyOption.ATOMIC_MOVE);
        } catch (FileSystemException e) {
            if (!Files.isDirectory(classDirectory)) { // Otherwise another JVM has just built it.
                throw e;
            }
        }
    }
}
