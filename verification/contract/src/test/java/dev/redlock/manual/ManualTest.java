package dev.redlock.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ManualTest {
    private static final Path ROOT = Path.of("../..").toAbsolutePath().normalize();
    private static final Pattern JAVA_BLOCK = Pattern.compile("(?s)```java\n(.*?)```");
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]+))?\\)");

    @Test
    void everyJavaExampleIsAnExcerptOfCompiledCode() throws IOException {
        StringBuilder code = new StringBuilder();
        for (Path source : findFiles(".java")) {
            code.append(removeWhitespace(Files.readString(source)));
        }
        List<String> examples = new ArrayList<>();
        for (Path page : findFiles(".md")) {
            JAVA_BLOCK.matcher(Files.readString(page)).results().forEach(block -> examples.add(block.group(1)));
        }
        assertThat(examples).isNotEmpty().allMatch(example -> code.indexOf(removeWhitespace(example)) >= 0);
    }

    @Test
    void everyLinkTargetExists() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Path page : findFiles(".md")) {
            for (MatchResult link :
                    LINK.matcher(Files.readString(page)).results().toList()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                if (!Files.exists(target)
                        || (link.group(2) != null && !findAnchors(target).contains(link.group(2)))) {
                    broken.add(ROOT.relativize(page) + ": " + link.group());
                }
            }
        }
        assertThat(broken).isEmpty();
    }

    private static List<String> findAnchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(line -> line.replaceAll("[^\\w -]", "")
                        .strip()
                        .replace(' ', '-')
                        .toLowerCase(Locale.ROOT))
                .toList();
    }

    private static String removeWhitespace(String text) {
        return text.replaceAll("\\s+", "");
    }

    /** Leaves out build output, which other modules may be changing. */
    private static List<Path> findFiles(String suffix) throws IOException {
        List<Path> found = new ArrayList<>();
        collectFiles(ROOT, suffix, found);
        return found;
    }

    private static void collectFiles(Path directory, String suffix, List<Path> found) throws IOException {
        try (Stream<Path> children = Files.list(directory)) {
            for (Path child : children.toList()) {
                String name = child.getFileName().toString();
                if (name.endsWith(suffix)) {
                    found.add(child);
                } else if (Files.isDirectory(child) && !name.equals("target") && !name.startsWith(".")) {
                    collectFiles(child, suffix, found);
                }
            }
        }
    }
}
