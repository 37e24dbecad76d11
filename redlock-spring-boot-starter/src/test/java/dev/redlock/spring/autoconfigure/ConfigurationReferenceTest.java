package dev.redlock.spring.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.yaml.snakeyaml.Yaml;

class ConfigurationReferenceTest {
    private static final Pattern ROW = Pattern.compile("(?m)^\\| `(redlock\\.[a-z.-]+)` \\|(?: `([^`]*)`)? \\|");

    @Test
    void theManualListsThePropertiesAndDefaultsOfTheIdeMetadata() throws IOException {
        Map<String, List<Map<String, Object>>> metadata = new Yaml()
                .load(Files.readString(Path.of("target/classes/META-INF/spring-configuration-metadata.json"))
                        .replace("\\/", "/"));
        Map<String, String> declared = new HashMap<>();
        for (Map<String, Object> property : metadata.get("properties")) {
            assertThat(property).containsKey("description");
            declared.put((String) property.get("name"), Objects.toString(property.get("defaultValue"), ""));
        }
        declared.keySet().removeIf(name -> !name.startsWith("redlock."));

        Map<String, String> documented = new HashMap<>();
        ROW.matcher(Files.readString(Path.of("../docs/configuration.md")))
                .results()
                .forEach(row -> documented.put(row.group(1), Objects.toString(row.group(2), "")));

        assertThat(documented).containsKey("redlock.nodes").isEqualTo(declared);
    }
}
