package dev.redlock.spring.internal.invocation;

import dev.redlock.Lease;
import jakarta.persistence.EntityManager;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.hibernate.engine.spi.EntityKey;
import org.hibernate.engine.spi.PersistenceContext;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.event.service.spi.EventListenerRegistry;
import org.hibernate.event.spi.EventType;
import org.hibernate.event.spi.FlushEntityEvent;
import org.hibernate.event.spi.FlushEntityEventListener;
import org.hibernate.event.spi.LoadEvent;
import org.hibernate.event.spi.LoadEventListener;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/**
 * Decides which entities of one Hibernate session are compared with the database after a lock is acquired.
 *
 * <p>Comparing all of them on every call would make a loop of locked calls quadratic, so a session has a budget of
 * comparisons, which each call replenishes. If the budget covers the whole session, all entities are compared before
 * the body runs. Otherwise they are compared on demand: the method's arguments, the results of {@code find}, what is
 * reachable from those within the budget, and every entity that is about to be updated or deleted.
 */
final class EntityRevalidator implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final String SESSION_PROPERTY = EntityRevalidator.class.getName();
    private static final int MAX_BUDGET = 1_000;
    private static final int BUDGET_PER_CALL = 10;
    private static final Set<SessionFactoryImplementor> FACTORIES_WITH_LISTENER =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    /** The leases for which entities are compared on demand, innermost first. */
    private final transient Deque<Lease> onDemandLeases = new ArrayDeque<>();

    /** Hibernate's loaded-state arrays whose pending write has been checked. A write or a refresh replaces the array. */
    private final transient Set<Object> checkedWrites = Collections.newSetFromMap(new WeakHashMap<>());

    private transient Set<Object> comparedSinceAcquire = Set.of();
    private transient int budget = MAX_BUDGET;

    static boolean supports(EntityManager entityManager) {
        return entityManager.getDelegate() instanceof SessionImplementor;
    }

    static void onLockAcquired(EntityManager entityManager, Lease lease, @Nullable Object[] arguments) {
        SessionImplementor session = (SessionImplementor) entityManager.getDelegate();
        if (session.getPersistenceContextInternal().getNumberOfManagedEntities() == 0) {
            return;
        }
        EntityRevalidator revalidator = find(session);
        if (revalidator == null) {
            revalidator = new EntityRevalidator();
            // Hibernate only stores a property that is Serializable.
            entityManager.setProperty(SESSION_PROPERTY, revalidator);
        }
        revalidator.startCall(session, lease, arguments);
    }

    private static @Nullable EntityRevalidator find(EntityManager session) {
        return (EntityRevalidator) session.getProperties().get(SESSION_PROPERTY);
    }

    private void startCall(SessionImplementor session, Lease lease, @Nullable Object[] arguments) {
        PersistenceContext context = session.getPersistenceContextInternal();
        comparedSinceAcquire = Collections.newSetFromMap(new IdentityHashMap<>());
        budget = Math.min(MAX_BUDGET, budget + BUDGET_PER_CALL);
        if (context.getNumberOfManagedEntities() <= budget) {
            for (Map.Entry<Object, ?> entry : context.reentrantSafeEntityEntries()) {
                compare(ManagedEntity.find(session, entry.getKey()), Integer.MAX_VALUE);
            }
            return;
        }
        installListener(session.getSessionFactory());
        discardEndedLeases();
        onDemandLeases.push(lease);
        for (Object argument : arguments) {
            // A collection that holds every entity of a loop is passed to each call, so its size counts too.
            if (argument instanceof Collection<?> elements && elements.size() <= budget) {
                new ArrayList<>(elements).forEach(element -> compareReachable(session, element));
            } else {
                compareReachable(session, argument);
            }
        }
    }

    /** Compares {@code root} in any case, then its loaded associations breadth-first while the budget lasts. */
    private void compareReachable(SessionImplementor session, @Nullable Object root) {
        Deque<Object> queue = new ArrayDeque<>();
        Object next = root;
        while (next != null) {
            ManagedEntity entity = ManagedEntity.find(session, next);
            if (entity != null && compare(entity, budget)) {
                queue.addAll(entity.getLoadedAssociations(budget - queue.size()));
            }
            next = budget > 0 ? queue.poll() : null;
        }
    }

    private boolean compare(@Nullable ManagedEntity entity, int maxCollectionSize) {
        if (entity == null || !comparedSinceAcquire.add(entity.instance())) {
            return false;
        }
        budget = Math.max(-MAX_BUDGET, budget - entity.revalidate(maxCollectionSize));
        return true;
    }

    private void discardEndedLeases() {
        while (!onDemandLeases.isEmpty() && !onDemandLeases.getFirst().isValid()) {
            onDemandLeases.pop();
        }
    }

    /** Null unless {@code session} is under a lock for which entities are compared on demand. */
    private static @Nullable EntityRevalidator findActive(SessionImplementor session) {
        EntityRevalidator revalidator = find(session);
        if (revalidator == null) {
            return null;
        }
        revalidator.discardEndedLeases();
        return revalidator.onDemandLeases.isEmpty() ? null : revalidator;
    }

    private static void installListener(SessionFactoryImplementor factory) {
        synchronized (FACTORIES_WITH_LISTENER) {
            if (FACTORIES_WITH_LISTENER.add(factory)) {
                EventListenerRegistry registry = factory.getEventEngine().getListenerRegistry();
                registry.getEventListenerGroup(EventType.LOAD).prependListener(new OnDemandListener());
                registry.getEventListenerGroup(EventType.FLUSH_ENTITY).appendListener(new OnDemandListener());
            }
        }
    }

    private Object readResolve() {
        return new EntityRevalidator();
    }

    private static final class OnDemandListener implements LoadEventListener, FlushEntityEventListener {
        @Override
        public void onLoad(LoadEvent event, LoadType type) {
            // The other load types occur while Hibernate is reading a result set.
            SessionImplementor session = event.getSession();
            EntityRevalidator revalidator = type.equals(GET) || type.equals(LOAD) ? findActive(session) : null;
            if (revalidator != null && event.getEntityClassName() != null) {
                EntityPersister persister = session.getSessionFactory()
                        .getMappingMetamodel()
                        .getEntityDescriptor(event.getEntityClassName());
                EntityKey key = session.generateEntityKey(event.getEntityId(), persister);
                revalidator.compareReachable(
                        session, session.getPersistenceContextInternal().getEntity(key));
            }
        }

        @Override
        public void onFlushEntity(FlushEntityEvent event) {
            Object[] loadedState = event.getEntityEntry().getLoadedState();
            ManagedEntity entity = new ManagedEntity(event.getSession(), event.getEntity(), event.getEntityEntry());
            boolean written = loadedState != null && (event.getDirtyProperties() != null || entity.isDeleted());
            EntityRevalidator revalidator = written ? findActive(event.getSession()) : null;
            if (revalidator != null
                    && !revalidator.comparedSinceAcquire.contains(entity.instance())
                    && revalidator.checkedWrites.add(loadedState)) {
                entity.ensureRowUnchanged();
            }
        }
    }
}
