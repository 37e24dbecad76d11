package dev.redlock.spring.autoconfigure;

import dev.redlock.LockClient;
import dev.redlock.LockInspector;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.beans.factory.ListableBeanFactory;

/** Finds every {@link LockClient} bean for meters, health and the endpoint. It is not meant for applications. */
public final class LockInspectors {
    private final ListableBeanFactory beans;

    LockInspectors(ListableBeanFactory beans) {
        this.beans = beans;
    }

    /** Looks the clients up on each call, so that a client may itself depend on the meter registry. */
    public Map<String, LockInspector> getInspectorsByBeanName() {
        Map<String, LockInspector> inspectors = new TreeMap<>();
        beans.getBeansOfType(LockClient.class, false, true).forEach((name, client) -> {
            LockInspector inspector = client.inspector();
            // A mock in an application's test has none.
            if (inspector != null) {
                inspectors.put(name, inspector);
            }
        });
        return inspectors;
    }
}
