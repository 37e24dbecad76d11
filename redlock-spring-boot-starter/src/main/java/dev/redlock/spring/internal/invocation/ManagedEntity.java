package dev.redlock.spring.internal.invocation;

import jakarta.persistence.EntityManager;
import jakarta.persistence.FlushModeType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.hibernate.Hibernate;
import org.hibernate.LockMode;
import org.hibernate.engine.spi.CascadingActions;
import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.engine.spi.Status;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.proxy.HibernateProxy;
import org.hibernate.type.ComponentType;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;
import org.springframework.orm.ObjectOptimisticLockingFailureException;

/** Compares one entity of a Hibernate session with the database, and refreshes it without discarding pending changes. */
record ManagedEntity(SessionImplementor session, Object instance, EntityEntry entry) {

    /** Null unless {@code value} is a loaded entity of {@code session}, or an initialized proxy of one. */
    static @Nullable ManagedEntity find(SessionImplementor session, @Nullable Object value) {
        if (value == null || !Hibernate.isInitialized(value)) {
            return null;
        }
        Object instance = value instanceof HibernateProxy ? Hibernate.unproxy(value) : value;
        EntityEntry entry = session.getPersistenceContextInternal().getEntry(instance);
        return entry == null ? null : new ManagedEntity(session, instance, entry);
    }

    boolean isDeleted() {
        return entry.getStatus() == Status.DELETED;
    }

    /**
     * Refreshes the entity if the database differs from its loaded state, or detaches it if its row is gone.
     *
     * @param maxCollectionSize the size above which a loaded collection is not compared
     * @return the number of rows compared
     * @throws ObjectOptimisticLockingFailureException if that would discard a pending change
     */
    int revalidate(int maxCollectionSize) {
        if (!entry.isExistsInDatabase()
                || (entry.getStatus() != Status.MANAGED && entry.getStatus() != Status.READ_ONLY)) {
            return 1;
        }
        @Nullable Object[] row = readRow();
        boolean stale = row == null || differsFrom(row);
        int rowCount = 1;
        for (EntityProperty property : getProperties(null)) {
            Collection<?> elements = property.getLoadedElements();
            if (!stale && elements != null && elements.size() <= Math.max(1, maxCollectionSize)) {
                rowCount += elements.size();
                stale = property.hasStaleElements(this);
            }
        }
        if (stale && hasPendingChanges(Collections.newSetFromMap(new IdentityHashMap<>()))) {
            if (!isWrittenByCurrentTransaction()) {
                throw createConflict();
            }
        } else if (row == null) {
            session.detach(instance);
        } else if (stale) {
            removeDeletedElements(Collections.newSetFromMap(new IdentityHashMap<>()));
            session.refresh(instance);
        }
        return rowCount;
    }

    /** Throws if the pending update or delete is based on a row that has changed since it was loaded. */
    void ensureRowUnchanged() {
        if (entry.isExistsInDatabase() && !isWrittenByCurrentTransaction()) {
            @Nullable Object[] row = readRow();
            if (row == null || differsFrom(row)) {
                throw createConflict();
            }
        }
    }

    /** The associated objects that are in memory, without collections of more than {@code maxCollectionSize}. */
    List<Object> getLoadedAssociations(int maxCollectionSize) {
        List<Object> associated = new ArrayList<>();
        getProperties(null).forEach(property -> associated.addAll(property.getAssociated(maxCollectionSize)));
        return associated;
    }

    /** This transaction then holds the row lock, and a difference comes from the database's rounding or triggers. */
    private boolean isWrittenByCurrentTransaction() {
        return entry.getLockMode() == LockMode.WRITE;
    }

    private @Nullable Object @Nullable [] readRow() {
        EntityPersister persister = entry.getPersister();
        @Nullable Object[] row = persister.getDatabaseSnapshot(entry.getId(), session);
        for (int index = 0; row != null && index < row.length; index++) {
            String name = persister.getPropertyNames()[index];
            // Hibernate's snapshot leaves embedded values empty.
            if (persister.getPropertyTypes()[index] instanceof ComponentType && !isSynthetic(name)) {
                List<Object[]> values = queryRows("select o." + name, "", "");
                row[index] = values.isEmpty() ? null : values.getFirst()[0];
            }
        }
        return row;
    }

    /** Runs a query about this entity, whose alias is {@code o}, without flushing. */
    List<Object[]> queryRows(String selectClause, String joinClause, String orderClause) {
        String query = String.join(
                " ",
                selectClause,
                "from",
                entry.getPersister().getEntityName(),
                "o",
                joinClause,
                "where o = :owner",
                orderClause);
        return ((EntityManager) session)
                .createQuery(query, Object[].class)
                .setFlushMode(FlushModeType.COMMIT)
                .setParameter("owner", instance)
                .getResultList();
    }

    /** Hibernate adds these for {@code @IdClass} and for unidirectional collections. */
    private static boolean isSynthetic(String propertyName) {
        return propertyName.equals("_identifierMapper")
                || (propertyName.startsWith("_") && propertyName.endsWith("Backref"));
    }

    private boolean differsFrom(@Nullable Object[] row) {
        return getProperties(row).stream().anyMatch(EntityProperty::hasStaleValue);
    }

    /** Includes the entities to which a refresh or a detach cascades. */
    private boolean hasPendingChanges(Set<Object> visited) {
        if (!visited.add(instance)) {
            return false;
        }
        if (isDeleted() || !entry.isExistsInDatabase()) {
            return true;
        }
        for (EntityProperty property : getProperties(null)) {
            if (property.isDirty()) {
                return true;
            }
            for (Object associated : property.getAssociated(property.cascades() ? Integer.MAX_VALUE : 0)) {
                ManagedEntity target = find(session, associated);
                if (target != null && target.hasPendingChanges(visited)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** A refresh fails if it cascades to an entity whose row is gone. It replaces the collections afterwards. */
    private void removeDeletedElements(Set<Object> visited) {
        if (!visited.add(instance)) {
            return;
        }
        for (EntityProperty property : getProperties(null)) {
            for (Object associated : property.getAssociated(property.cascades() ? Integer.MAX_VALUE : 0)) {
                ManagedEntity target = find(session, associated);
                if (target != null && target.readRow() != null) {
                    target.removeDeletedElements(visited);
                } else if (target != null && property.current() instanceof Collection<?> elements) {
                    elements.remove(associated);
                    session.detach(associated);
                }
            }
        }
    }

    /** Embedded values are flattened into their properties. */
    private List<EntityProperty> getProperties(@Nullable Object @Nullable [] row) {
        EntityPersister persister = entry.getPersister();
        Object[] current = persister.getValues(instance);
        // A read-only entity has no loaded state.
        Object[] loaded = Objects.requireNonNullElse(entry.getLoadedState(), current);
        List<EntityProperty> properties = new ArrayList<>();
        Type[] types = persister.getPropertyTypes();
        for (int index = 0; index < types.length; index++) {
            if (isSynthetic(persister.getPropertyNames()[index])) {
                continue;
            }
            var cascadeStyle = persister.getPropertyCascadeStyles()[index];
            boolean cascades = types[index] instanceof ComponentType
                    || cascadeStyle.doCascade(CascadingActions.REFRESH)
                    || cascadeStyle.doCascade(CascadingActions.EVICT);
            new EntityProperty(
                            session,
                            persister.getPropertyNames()[index],
                            types[index],
                            cascades,
                            loaded[index],
                            current[index],
                            row == null ? null : row[index])
                    .flattenInto(properties);
        }
        return properties;
    }

    private ObjectOptimisticLockingFailureException createConflict() {
        String entityName = entry.getPersister().getEntityName();
        return new ObjectOptimisticLockingFailureException(
                entityName,
                entry.getId(),
                entityName + " with id " + entry.getId() + " was loaded before the lock was acquired, has changed in"
                        + " the database since, and has pending changes. Load and change it inside the @DistributedLock"
                        + " method, or set allowStaleReads = true if the method does not depend on it.",
                null);
    }
}
