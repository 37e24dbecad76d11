package dev.redlock.spring.autoconfigure;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.handler.IgnoreTopLevelConverterNotFoundBindHandler;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.util.ClassUtils;

/**
 * Rejects what Boot's binding lets pass: unresolved placeholders and unknown names. It binds each {@code redlock.*}
 * properties class once more, and so learns the names of the stores' properties without depending on their modules.
 */
final class PropertyValidator extends IgnoreTopLevelConverterNotFoundBindHandler {
    private static final List<String> STORE_MODULES = List.of("zookeeper", "etcd", "jdbc");

    private final Map<ConfigurationPropertyName, Boolean> knownNames = new HashMap<>();
    private final ConfigurableEnvironment environment;
    private final ListableBeanFactory beans;
    private String currentName = "redlock";

    private PropertyValidator(ConfigurableEnvironment environment, ListableBeanFactory beans) {
        this.environment = environment;
        this.beans = beans;
    }

    static void validateProperties(ConfigurableEnvironment environment, ListableBeanFactory beans) {
        PropertyValidator validator = new PropertyValidator(environment, beans);
        validator.bindProperties();
        new PropertyNameValidator(environment, validator.knownNames).validateNames();
    }

    @Override
    public <T> Bindable<T> onStart(ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
        Class<?> type = target.getType().toClass();
        knownNames.put(
                name, type.isArray() || Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type));
        currentName = name.toString();
        return target;
    }

    private void bindProperties() {
        // A store that is not selected registers no properties, but another profile may select it.
        STORE_MODULES.forEach(store -> knownNames.put(ConfigurationPropertyName.of("redlock." + store), true));
        Binder binder = new Binder(ConfigurationPropertySources.get(environment), this::resolvePlaceholders);
        for (String beanName : beans.getBeanNamesForType(Object.class, true, false)) {
            ConfigurationProperties annotation =
                    beans.findAnnotationOnBean(beanName, ConfigurationProperties.class, false);
            Class<?> type = annotation == null ? null : beans.getType(beanName, false);
            if (annotation != null && type != null && (annotation.prefix() + ".").startsWith("redlock.")) {
                binder.bind(annotation.prefix(), Bindable.of(ClassUtils.getUserClass(type)), this);
            }
        }
    }

    private Object resolvePlaceholders(Object value) {
        if (!(value instanceof String text)) {
            return value;
        }
        try {
            return isInUse(currentName)
                    ? environment.resolveRequiredPlaceholders(text)
                    : environment.resolvePlaceholders(text);
        } catch (IllegalArgumentException e) {
            // The exception's message contains the whole value.
            String shownValue = SecretProperties.isSecret(currentName) || SecretProperties.embedsSecret(text)
                    ? ""
                    : " \"" + text + "\"";
            throw new InvalidSettingsException(
                    currentName + shownValue + " has a placeholder that cannot be resolved.",
                    "Set the property or variable that it names, or give a default, as in ${NAME:default}. Write a"
                            + " literal ${ as \\${.");
        }
    }

    /** Tests often replace the store or the connection, and leave the production placeholders unresolved. */
    private boolean isInUse(String name) {
        if (!name.matches("redlock\\.(nodes.*|sentinel-master|username|password|ssl\\..*)")) {
            return true;
        }
        String store =
                environment.resolvePlaceholders("${redlock.store:}").strip().toLowerCase(Locale.ROOT);
        if (STORE_MODULES.contains(store)) {
            return !name.matches("redlock\\.(nodes.*|sentinel-master)");
        }
        return !store.equals("memory")
                && beans.containsBean(RedlockAutoConfiguration.STARTUP_BEAN_NAME)
                && (name.equals("redlock.sentinel-master")
                        || beans.getBeanNamesForType(PropertiesConnectionDetails.class, true, false).length > 0);
    }
}
