package dev.redlock.spring.autoconfigure;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Rejects {@code redlock.*} properties and {@code REDLOCK_*} variables that nothing reads. */
final class PropertyNameValidator {
    private static final ConfigurationPropertyName ROOT = ConfigurationPropertyName.of("redlock");

    /** The variables that Kubernetes defines for a service whose name starts with "redlock". */
    private static final Pattern SERVICE_LINK =
            Pattern.compile(".*_(SERVICE_(HOST|PORT.*)=.*|PORT_\\d+_(TCP|UDP|SCTP).*|PORT=(tcp|udp|sctp)://.*)");

    private static final Pattern PLACEHOLDER_NAME = Pattern.compile("\\$\\{([\\w.-]+)");

    private final ConfigurableEnvironment environment;
    private final Map<ConfigurationPropertyName, Boolean> knownNames;

    /** @param knownNames each name that is bound, with whether any name below it is valid too, as in a list or map */
    PropertyNameValidator(ConfigurableEnvironment environment, Map<ConfigurationPropertyName, Boolean> knownNames) {
        this.environment = environment;
        this.knownNames = knownNames;
    }

    void validateNames() {
        for (EnumerablePropertySource<?> source : listSources()) {
            for (String name : source.getPropertyNames()) {
                if (isUnknown(name, source) && !isReferenced(name)) {
                    // A YAML syntax error can turn an address, with its password, into a name.
                    String subject = name.matches("[\\w.\\[\\]-]+") ? name : "A name under redlock";
                    throw new InvalidSettingsException(
                            subject + " is not a known property (in " + source.getName() + ").",
                            "Remove it, or correct it to one of: " + formatKnownNames() + ".");
                }
            }
        }
    }

    private boolean isUnknown(String name, PropertySource<?> source) {
        String variable = name.toUpperCase(Locale.ROOT);
        if (variable.startsWith("REDLOCK_")) {
            // Boot binds this spelling only from the environment, and not from a file.
            return !(source instanceof SystemEnvironmentPropertySource)
                    || !(isKnownVariable(variable)
                            || SERVICE_LINK
                                    .matcher(variable + "=" + source.getProperty(name))
                                    .matches());
        }
        ConfigurationPropertyName property = ConfigurationPropertyName.adapt(name, '.');
        return ROOT.isAncestorOf(property)
                && !knownNames.containsKey(property)
                && knownNames.entrySet().stream()
                        .noneMatch(known -> known.getValue() && known.getKey().isAncestorOf(property));
    }

    /** In a variable, the dashes of a property are either all left out or all written as underscores. */
    private boolean isKnownVariable(String variable) {
        return knownNames.entrySet().stream().anyMatch(known -> {
            String dashed = known.getKey().toString().toUpperCase(Locale.ROOT).replace('.', '_');
            return Stream.of(dashed.replace("-", ""), dashed.replace('-', '_'))
                    .anyMatch(name -> variable.equals(name) || (known.getValue() && variable.startsWith(name + "_")));
        });
    }

    /** Whether another property reads it, as {@code redlock.password=${REDLOCK_SECRET}} does. */
    private boolean isReferenced(String name) {
        return listSources().stream()
                .flatMap(source -> Stream.of(source.getPropertyNames()).map(source::getProperty))
                .flatMap(
                        value -> PLACEHOLDER_NAME.matcher(String.valueOf(value)).results())
                .anyMatch(placeholder -> normalizeName(placeholder.group(1)).equals(normalizeName(name)));
    }

    private static String normalizeName(String name) {
        return name.replaceAll("[._-]", "").toLowerCase(Locale.ROOT);
    }

    private String formatKnownNames() {
        return knownNames.keySet().stream()
                .filter(ROOT::isAncestorOf)
                .map(ConfigurationPropertyName::toString)
                .sorted()
                .collect(Collectors.joining(", "));
    }

    private List<EnumerablePropertySource<?>> listSources() {
        return environment.getPropertySources().stream()
                .<EnumerablePropertySource<?>>flatMap(source -> source instanceof EnumerablePropertySource<?> enumerable
                        ? Stream.of(enumerable)
                        : Stream.empty())
                .toList();
    }
}
