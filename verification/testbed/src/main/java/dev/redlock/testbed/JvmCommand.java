package dev.redlock.testbed;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Child JVMs on this JVM's class path. */
public final class JvmCommand {
    private JvmCommand() {}

    /** Returns a command that runs the class from any working directory. */
    public static List<String> build(List<String> options, Class<?> main, List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(options);
        command.addAll(List.of("-cp", getAbsoluteClassPath(), main.getName()));
        command.addAll(arguments);
        return command;
    }

    static String getAbsoluteClassPath() {
        return Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getProperty("java.class.path"))
                .map(entry -> new File(entry).getAbsolutePath())
                .collect(Collectors.joining(File.pathSeparator));
    }
}
