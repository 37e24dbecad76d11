package dev.redlock.spring.autoconfigure;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.NoSuchSslBundleException;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.util.StringUtils;

/** Connection details from the {@code redlock.*} properties. */
final class PropertiesConnectionDetails implements RedlockConnectionDetails {
    private final RedlockProperties properties;
    private final SslBundles bundles;

    PropertiesConnectionDetails(RedlockProperties properties, SslBundles bundles) {
        this.properties = properties;
        this.bundles = bundles;
    }

    @Override
    public List<String> getNodes() {
        return properties.getNodes();
    }

    @Override
    public @Nullable String getUsername() {
        return properties.getUsername();
    }

    @Override
    public @Nullable String getPassword() {
        return properties.getPassword();
    }

    @Override
    public @Nullable SslBundle getSslBundle() {
        if (!properties.getSsl().isEnabled()) {
            return null;
        }
        String name = properties.getSsl().getBundle();
        if (name == null || !StringUtils.hasText(name)) {
            return SslBundle.systemDefault();
        }
        try {
            return bundles.getBundle(name.strip());
        } catch (NoSuchSslBundleException e) {
            throw new InvalidSettingsException(
                    "redlock.ssl.bundle names the SSL bundle '" + name + "', which does not exist.",
                    "Define it under spring.ssl.bundle.pem or spring.ssl.bundle.jks, or correct the name.");
        }
    }
}
