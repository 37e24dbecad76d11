package dev.redlock.spring.internal.invocation;

import static dev.redlock.spring.Database.POSTGRESQL;
import static dev.redlock.testbed.TestConcurrency.runInThread;
import static dev.redlock.testbed.TestConcurrency.runInThreads;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.spring.Database;
import dev.redlock.spring.DistributedLock;
import dev.redlock.spring.TestApp;
import jakarta.persistence.CascadeType;
import jakarta.persistence.CollectionTable;
import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MapKeyColumn;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OneToOne;
import jakarta.persistence.OrderColumn;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.Hibernate;
import org.hibernate.SessionFactory;
import org.hibernate.stat.Statistics;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.support.OpenEntityManagerInViewInterceptor;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.context.request.ServletWebRequest;

/** Entities that a persistence context loaded before the lock was acquired. */
class StaleEntitiesTest {
    /** More entities than one call compares eagerly. */
    private static final int LARGE_CONTEXT_SIZE = 1_500;

    /** In memory, because the loops execute tens of thousands of statements. */
    @Nested
    class OnH2 extends Fixture {
        OnH2() {
            super(Database.H2);
        }

        @ParameterizedTest
        @ValueSource(booleans = {true, false})
        void aLoopOfLockedCallsExecutesALinearNumberOfStatements(boolean loadAllFirst) {
            int callCount = 10_000;
            insertProducts(callCount);
            Statistics statistics = factory.unwrap(SessionFactory.class).getStatistics();
            statistics.clear();
            transaction.executeWithoutResult(_ -> {
                if (loadAllFirst) {
                    findAll();
                }
                IntStream.rangeClosed(1, callCount).forEach(id -> shop.run(() -> find(id).units--));
            });
            assertThat(statistics.getPrepareStatementCount()).isBetween((long) callCount, 10L * callCount);
            assertThat(readUnits()).containsOnly(199);
        }
    }

    @Nested
    class OnMySql extends Fixture {
        OnMySql() {
            super(Database.MYSQL);
        }
    }

    @Nested
    class OnPostgresql extends Fixture {
        OnPostgresql() {
            super(POSTGRESQL);
        }

        @Test
        void aCallersTransactionKeepsItsPendingChangesAndSeesCurrentData() {
            insertProducts(3);
            transaction.executeWithoutResult(_ -> {
                Product sold = find(1);
                find(2).units = 7;
                find(2).parts.add(new Part(20, find(2)));
                entities.remove(find(3));
                entities.persist(new Product(4));
                executeElsewhere("update Product set units = 50 where id = 1");
                shop.run(() -> sold.units--);
            });
            assertThat(readUnits()).containsExactly(49, 7, 0);
            assertThat(jdbc.queryForList("select id from Part", Integer.class)).containsExactly(20);
        }

        @Test
        void aPendingChangeToAStaleEntityFailsBeforeTheBody() {
            runInView(() -> {
                Product product = find(1);
                product.units = 7;
                executeElsewhere("update Product set units = 50");
                assertThatThrownBy(() -> shop.runWithoutTransaction(() -> product.units = 0))
                        .isInstanceOf(OptimisticLockingFailureException.class)
                        .hasMessageContainingAll("Product with id 1", "allowStaleReads");
                assertThat(product.units).isEqualTo(7);
            });
        }

        @Test
        void aRefreshDoesNotCascadeOverAPendingChange() {
            jdbc.update("insert into Part (id, amount, product_id) values (1, 0, 1)");
            runInView(() -> {
                Part part = find(1).parts.getFirst();
                part.amount = 7;
                executeElsewhere("update Product set units = 50");
                assertThatThrownBy(() -> shop.run(() -> {})).isInstanceOf(OptimisticLockingFailureException.class);
                assertThat(part.amount).isEqualTo(7);
            });
        }

        @Test
        void anUnchangedEntityIsNotTouched() {
            jdbc.batchUpdate(
                    "insert into Part (id, amount, product_id) values (1, 0, 1)",
                    "insert into Label (id, product_id) values (1, 1)",
                    "insert into product_price (product_id, amount, currency) values (1, 5, 'EUR')",
                    "insert into product_tag (product_id, tag_index, tag) values (1, 0, 'b'), (1, 1, 'a')",
                    "update Product set width = 3");
            runInView(() -> {
                Product product = loadWithCollections();
                List<Part> parts = product.parts;
                product.units = 7;
                shop.run(() -> {});
                assertThat(product.parts).isSameAs(parts);
            });
            assertThat(readUnits()).containsExactly(7);
        }

        @Test
        void changesToAssociationsAndEmbeddedValuesAreSeen() {
            insertProducts(2);
            assertVisible(
                    "insert into Part (id, amount, product_id) values (1, 0, 1)", product -> product.parts.size() == 1);
            assertVisible("update Part set amount = 3", product -> product.parts.getFirst().amount == 3);
            assertVisible("update Part set product_id = 2", product -> product.parts.isEmpty());
            assertVisible("update Part set product_id = 1", product -> product.parts.size() == 1);
            assertVisible("delete from Part", product -> product.parts.isEmpty());
            assertVisible("insert into Label (id, product_id) values (1, 1)", product -> product.label != null);
            assertVisible("update Product set width = 3", product -> product.size.width == 3);
            assertVisible("update Product set view_count = 3", product -> product.viewCount == 3);
            assertVisible(
                    "insert into product_price (product_id, amount, currency) values (1, 1, 'EUR'), (1, 2, 'USD')",
                    product -> product.prices.size() == 2);
            assertVisible("update product_price set amount = 3 - amount", product -> product.prices.get("EUR") == 2);
            assertVisible(
                    "insert into product_tag (product_id, tag_index, tag) values (1, 0, '0'), (1, 1, '1')",
                    product -> product.tags.size() == 2);
            assertVisible(
                    "update product_tag set tag = 1 - tag_index", product -> product.tags.equals(List.of("1", "0")));
        }

        @Test
        void aDeletedEntityIsNoLongerFound() {
            runInView(() -> {
                find(1);
                executeElsewhere("delete from Product");
                shop.run(() -> assertThat(find(1)).isNull());
            });
        }

        @Test
        void allowStaleReadsLeavesEntitiesAlone() {
            runInView(() -> {
                find(1);
                executeElsewhere("update Product set units = 50");
                shop.runAllowingStaleReads(() -> assertThat(find(1).units).isEqualTo(200));
            });
        }

        @Test
        void aLargeContextRefreshesWhatIsFoundOrPassedAndRejectsOtherStaleWrites() {
            insertProducts(LARGE_CONTEXT_SIZE);
            jdbc.update("insert into Part (id, amount, product_id) values (1, 0, 3)");
            for (Consumer<Product> write : List.<Consumer<Product>>of(product -> product.units--, entities::remove)) {
                runInView(() -> {
                    List<Product> products = findAll();
                    Part part = entities.find(Part.class, 1);
                    executeElsewhere("update Product set units = units - 10");
                    shop.run(() -> find(1).units--);
                    shop.runWith(products.get(1), () -> products.get(1).units--);
                    shop.runWith(part, () -> products.get(2).units--);
                    assertThatThrownBy(() -> shop.run(() -> write.accept(products.get(3))))
                            .isInstanceOf(OptimisticLockingFailureException.class);
                });
            }
            assertThat(readUnits()).startsWith(178, 178, 178, 180);
        }

        @Test
        void aPersistenceContextOfAnotherProviderFailsTheCall() {
            EntityManager foreign = (EntityManager) Proxy.newProxyInstance(
                    getClass().getClassLoader(), new Class<?>[] {EntityManager.class}, (proxy, _, _) -> proxy);
            TransactionSynchronizationManager.bindResource(this, new EntityManagerHolder(foreign));
            try {
                assertThatThrownBy(() -> shop.run(() -> {})).hasMessageContainingAll("open-in-view", "allowStaleReads");
                shop.runAllowingStaleReads(() -> {});
            } finally {
                TransactionSynchronizationManager.unbindResource(this);
            }
        }

        private void assertVisible(String change, Predicate<Product> isCurrent) {
            runInView(() -> {
                Product product = loadWithCollections();
                executeElsewhere(change);
                shop.run(() -> assertThat(isCurrent.test(product)).as(change).isTrue());
            });
        }

        private Product loadWithCollections() {
            Product product = find(1);
            List.of(product.parts, product.prices, product.tags).forEach(Hibernate::initialize);
            return product;
        }

        private void executeElsewhere(String sql) {
            runInThread(() -> jdbc.update(sql)).result();
        }
    }

    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    abstract static class Fixture {
        private final LocalContainerEntityManagerFactoryBean jpa = new LocalContainerEntityManagerFactoryBean();
        private final TestApp app;
        final EntityManagerFactory factory;
        final EntityManager entities;
        final JdbcTemplate jdbc;
        final TransactionTemplate transaction;
        final Shop shop;

        Fixture(Database database) {
            jpa.setDataSource(database.getDataSource());
            jpa.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
            jpa.setJpaPropertyMap(Map.of(
                    "hibernate.hbm2ddl.auto", "create-only",
                    "hibernate.generate_statistics", "true",
                    "hibernate.session.events.log", "false",
                    "hibernate.jdbc.batch_size", "100"));
            jpa.setManagedTypes(
                    PersistenceManagedTypes.of(Product.class.getName(), Part.class.getName(), Label.class.getName()));
            jpa.afterPropertiesSet();
            factory = jpa.getObject();
            entities = SharedEntityManagerCreator.createSharedEntityManager(factory);
            jdbc = database.getJdbc();
            app = new TestApp()
                    .properties("redlock.wait-time=60s")
                    .with(context ->
                            context.registerBean(JpaTransactionManager.class, () -> new JpaTransactionManager(factory)))
                    .start(Shop.class);
            transaction = new TransactionTemplate(app.getBean(PlatformTransactionManager.class));
            shop = app.getBean(Shop.class);
        }

        @BeforeEach
        void resetTables() {
            Stream.of("Part", "Label", "product_price", "product_tag", "Product")
                    .forEach(table -> jdbc.update("delete from " + table));
            jdbc.update("insert into Product (id, units, view_count) values (1, 200, 0)");
        }

        @AfterAll
        void stop() {
            app.close();
            jpa.destroy();
        }

        @Test
        void requestsThatReadBeforeTheLockLoseNoUpdateUnderOpenInView() {
            runInThreads(8, thread -> {
                for (int request = 0; request < 25; request++) {
                    runInView(() -> {
                        Product loadedByController = find(1);
                        switch (thread % 3) {
                            case 0 -> shop.run(() -> find(1).units--);
                            case 1 -> shop.run(() -> loadedByController.units--);
                            default ->
                                shop.run(() -> entities.createQuery("from Product", Product.class)
                                        .getSingleResult()
                                        .units--);
                        }
                        assertThat(loadedByController.parts)
                                .as("lazy loading in the view")
                                .isEmpty();
                    });
                }
            });
            assertThat(readUnits()).containsExactly(0);
        }

        /** Runs {@code request} inside the interceptor that Boot registers by default. */
        void runInView(Runnable request) {
            OpenEntityManagerInViewInterceptor interceptor = new OpenEntityManagerInViewInterceptor();
            interceptor.setEntityManagerFactory(factory);
            ServletWebRequest webRequest = new ServletWebRequest(new MockHttpServletRequest());
            interceptor.preHandle(webRequest);
            try {
                request.run();
            } finally {
                interceptor.afterCompletion(webRequest, null);
            }
        }

        List<Product> findAll() {
            return entities.createQuery("from Product p left join fetch p.label order by p.id", Product.class)
                    .getResultList();
        }

        void insertProducts(int count) {
            transaction.executeWithoutResult(_ -> jdbc.batchUpdate(
                    "insert into Product (id, units, view_count) values (?, 200, 0)",
                    IntStream.rangeClosed(2, count)
                            .mapToObj(id -> new Object[] {id})
                            .toList()));
        }

        Product find(int id) {
            return entities.find(Product.class, id);
        }

        List<Integer> readUnits() {
            return jdbc.queryForList("select units from Product order by id", Integer.class);
        }
    }

    @EnableTransactionManagement
    static class Shop {
        @Transactional
        @DistributedLock(name = "stock")
        void run(Runnable body) {
            body.run();
        }

        @Transactional
        @DistributedLock(name = "stock")
        void runWith(Object argument, Runnable body) {
            body.run();
        }

        @DistributedLock(name = "stock")
        void runWithoutTransaction(Runnable body) {
            body.run();
        }

        @DistributedLock(name = "stock", allowStaleReads = true)
        void runAllowingStaleReads(Runnable body) {
            body.run();
        }
    }

    @Entity(name = "Product")
    static class Product {
        @Id
        int id;

        int units;

        @Column(name = "view_count", updatable = false)
        int viewCount;

        Size size;

        @OneToOne(mappedBy = "product")
        Label label;

        @OneToMany(mappedBy = "product", cascade = CascadeType.ALL, orphanRemoval = true)
        List<Part> parts = new ArrayList<>();

        @ElementCollection
        @CollectionTable(name = "product_price", joinColumns = @JoinColumn(name = "product_id"))
        @MapKeyColumn(name = "currency")
        @Column(name = "amount")
        Map<String, Integer> prices = new HashMap<>();

        @ElementCollection
        @CollectionTable(name = "product_tag", joinColumns = @JoinColumn(name = "product_id"))
        @OrderColumn(name = "tag_index")
        @Column(name = "tag")
        List<String> tags = new ArrayList<>();

        Product() {}

        Product(int id) {
            this.id = id;
        }
    }

    @Embeddable
    static class Size {
        Integer width;
    }

    @Entity(name = "Part")
    static class Part {
        @Id
        int id;

        int amount;

        @ManyToOne(fetch = FetchType.LAZY)
        Product product;

        Part() {}

        Part(int id, Product product) {
            this.id = id;
            this.product = product;
        }
    }

    @Entity(name = "Label")
    static class Label {
        @Id
        int id;

        @OneToOne
        Product product;
    }
}
