package dev.redlock.spring.internal.invocation;

import static dev.redlock.spring.Database.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.LockLostException;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.PreUpdate;
import jakarta.persistence.Table;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.LocalContainerEntityManagerFactoryBean;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;
import org.springframework.orm.jpa.vendor.HibernateJpaVendorAdapter;

class JpaTransactionsTest extends TransactionContract {
    private static volatile Runnable onFlush = () -> {};

    private final LocalContainerEntityManagerFactoryBean jpa = new LocalContainerEntityManagerFactoryBean();

    JpaTransactionsTest() {
        jpa.setDataSource(POSTGRESQL.getDataSource());
        jpa.setJpaVendorAdapter(new HibernateJpaVendorAdapter());
        jpa.setManagedTypes(PersistenceManagedTypes.of(Item.class.getName()));
        jpa.afterPropertiesSet();
    }

    @AfterAll
    void closeJpa() {
        jpa.destroy();
    }

    @Override
    void register(AnnotationConfigApplicationContext context) {
        EntityManager entities = SharedEntityManagerCreator.createSharedEntityManager(jpa.getObject());
        context.registerBean(JpaTransactionManager.class, () -> new JpaTransactionManager(jpa.getObject()));
        context.registerBean(Stock.class, () -> () -> entities.find(Item.class, 1).units--);
    }

    @Test
    void aLossWhileTheWritesAreFlushedRollsBack() {
        onFlush = () -> app.loseLease("stock");
        try {
            assertThatThrownBy(() -> shop.sell(() -> {})).isInstanceOf(LockLostException.class);
        } finally {
            onFlush = () -> {};
        }
        assertThat(POSTGRESQL.readUnits()).isEqualTo(100);
    }

    @Entity
    @Table(name = "stock")
    static class Item {
        @Id
        int id;

        int units;

        @PreUpdate
        void flushing() {
            onFlush.run();
        }
    }
}
