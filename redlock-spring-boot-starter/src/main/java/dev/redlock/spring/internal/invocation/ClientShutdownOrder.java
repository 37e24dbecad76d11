package dev.redlock.spring.internal.invocation;

import dev.redlock.LockClient;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.Ordered;

/**
 * Makes Spring destroy each {@link LockClient} after all other singletons, except those that a client depends on.
 * Executors drain their queues, and beans run their destroy methods, in that stage. Spring cannot know that they use a
 * client through the annotation or through a task.
 */
public final class ClientShutdownOrder implements ApplicationListener<ContextClosedEvent>, Ordered {
    private final ConfigurableListableBeanFactory beans;

    public ClientShutdownOrder(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    @Override
    public void onApplicationEvent(ContextClosedEvent event) {
        // A child context's event also reaches its parent's listeners.
        if (!beans.equals(event.getApplicationContext().getAutowireCapableBeanFactory())) {
            return;
        }
        List<String> clients = List.of(beans.getBeanNamesForType(LockClient.class, false, false));
        Set<String> destroyedLast = new HashSet<>();
        clients.forEach(client -> addWithDependencies(client, destroyedLast));
        // Dependents are destroyed in the order of registration. The reverse order of creation is Spring's own.
        for (String name : List.of(beans.getSingletonNames()).reversed()) {
            if (!destroyedLast.contains(name)) {
                clients.forEach(client -> beans.registerDependentBean(client, name));
            }
        }
    }

    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }

    /** First, because an exception from another listener ends the event's delivery. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    private void addWithDependencies(String name, Set<String> names) {
        if (names.add(name)) {
            for (String dependency : beans.getDependenciesForBean(name)) {
                addWithDependencies(dependency, names);
            }
        }
    }
}
