package dev.redlock.spring.autoconfigure;

import dev.redlock.LockClient;
import org.springframework.beans.factory.BeanFactoryInitializer;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;

/**
 * Overlaps the client's start-up, which takes one lease on empty servers, with the creation of the application's
 * beans. It ends before the web server, schedulers and listeners start.
 */
final class LockClientStartup implements BeanFactoryInitializer<ListableBeanFactory>, SmartInitializingSingleton {
    private final ObjectProvider<LockClient> client;

    LockClientStartup(ObjectProvider<LockClient> client) {
        this.client = client;
    }

    @Override
    public void initialize(ListableBeanFactory beans) {
        client.getObject();
    }

    @Override
    public void afterSingletonsInstantiated() {
        try {
            client.getObject().awaitReady();
        } catch (IllegalArgumentException e) {
            throw new InvalidSettingsException(
                    String.valueOf(e.getMessage()), "Correct the redlock.* properties, or the servers' configuration.");
        }
    }
}
