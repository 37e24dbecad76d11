package dev.redlock.spring.internal.metadata;

import static dev.redlock.spring.StartupAssertions.assertStartupFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.TestApp;
import jakarta.annotation.PostConstruct;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Proxy;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.BeanNameAware;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ApplicationContext;
import org.springframework.core.annotation.AliasFor;

/** Each fixture method returns the keys that were held while it ran. */
@SuppressWarnings("UnusedMethod")
class ClassAnnotationTest {
    private static TestApp app;

    @BeforeAll
    static void startApplication() {
        app = new TestApp();
        app.with(context -> context.registerBean(Repository.class, ClassAnnotationTest::createRepository))
                .start(Orders.class, Reports.class, Gateway.class, Unnamed.class);
    }

    @AfterAll
    static void stopApplication() {
        app.close();
    }

    @Test
    void classAnnotationLocksDeclaredAndInheritedPublicMethods() {
        Orders orders = app.getBean(Orders.class);
        assertThat(orders.pay(7)).containsExactly("order:7");
        assertThat(orders.cancel(7)).containsExactly("order:7");
        assertThat(orders.inherited(7)).containsExactly("order:7");
    }

    @Test
    void methodAnnotationOverridesClassAnnotation() {
        assertThat(app.getBean(Orders.class).export()).containsExactly("export");
    }

    @Test
    void nonPublicMethodsAndObjectMethodsAreNotLocked() {
        assertThat(app.getBean(Orders.class).packagePrivate()).isEmpty();
        assertThat(app.getBean(Orders.class).toString()).isEqualTo("[]");
    }

    @Test
    void metaAnnotationOnSuperclassLocksPublicMethods() {
        assertThat(app.getBean(Reports.class).generate()).containsExactly("reports");
    }

    @Test
    void interfaceAnnotationLocksOnlyTheMethodsOfTheInterface() {
        assertThat(app.getBean(Gateway.class).send(7)).containsExactly("gateway:7");
        assertThat(app.getBean(Gateway.class).getStatus()).isEmpty();
    }

    @Test
    void defaultKeyNamesTheMethodAndNeverAProxyClass() {
        assertThat(app.getBean(Unnamed.class).pay()).containsExactly(Unnamed.class.getName() + ".pay");
        assertThat(app.getBean(Repository.class).save()).containsExactly(Repository.class.getName() + ".save");
    }

    @Test
    void methodThatCannotBeLockedFailsStartup() {
        assertStartupFails(new TestApp(), "final method", "on the class", FinalMethod.class);
        assertStartupFails(new TestApp(), "no parameters", "on the class", MissingParameter.class);
        assertStartupFails(new TestApp(), "life cycle", "on the class", PublicInitializer.class);
    }

    private static Repository createRepository() {
        return (Repository) Proxy.newProxyInstance(
                Repository.class.getClassLoader(),
                new Class<?>[] {Repository.class},
                (_, method, arguments) ->
                        method.getDeclaringClass() == Object.class ? method.invoke(app, arguments) : app.getHeldKeys());
    }

    static class Base {
        public List<String> inherited(long id) {
            return app.getHeldKeys();
        }
    }

    @DistributedLock(name = "order", key = "#id")
    static class Orders extends Base implements BeanNameAware {
        public static void runStaticMethod() {}

        @Autowired
        public void setContext(ApplicationContext context) {}

        @Override
        public void setBeanName(String name) {}

        public List<String> pay(long id) {
            return app.getHeldKeys();
        }

        public List<String> cancel(long id) {
            return pay(id);
        }

        @DistributedLock(name = "export")
        public List<String> export() {
            return app.getHeldKeys();
        }

        List<String> packagePrivate() {
            return app.getHeldKeys();
        }

        @Override
        public String toString() {
            return app.getHeldKeys().toString();
        }
    }

    @Retention(RetentionPolicy.RUNTIME)
    @DistributedLock
    @interface Exclusive {
        @AliasFor(annotation = DistributedLock.class, attribute = "name")
        String value();
    }

    @Exclusive("reports")
    abstract static class AbstractReports {}

    static class Reports extends AbstractReports {
        public List<String> generate() {
            return app.getHeldKeys();
        }
    }

    @DistributedLock(name = "gateway", key = "#id")
    interface Sender<T> {
        List<String> send(T id);
    }

    static class Gateway implements Sender<Integer> {
        @Override
        public List<String> send(Integer renamed) {
            return app.getHeldKeys();
        }

        public List<String> getStatus() {
            return app.getHeldKeys();
        }
    }

    @DistributedLock
    static class Unnamed {
        public List<String> pay() {
            return app.getHeldKeys();
        }
    }

    @DistributedLock
    public interface Repository {
        List<String> save();
    }

    @DistributedLock
    static class FinalMethod {
        public final void pay() {}
    }

    @DistributedLock(key = "#id")
    static class MissingParameter {
        public void pay() {}
    }

    @DistributedLock
    static class PublicInitializer {
        @PostConstruct
        public void pay() {}
    }
}
