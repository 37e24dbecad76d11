package dev.redlock.spring.internal.invocation;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.SessionImplementor;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.proxy.HibernateProxy;
import org.hibernate.type.AnyType;
import org.hibernate.type.CollectionType;
import org.hibernate.type.ComponentType;
import org.hibernate.type.EntityType;
import org.hibernate.type.OneToOneType;
import org.hibernate.type.Type;
import org.jspecify.annotations.Nullable;

/**
 * One property of a {@link ManagedEntity}.
 *
 * @param cascades whether a refresh or a detach of the owner reaches the associated entities
 * @param loaded the value when the session last read or wrote the row
 * @param current the value in memory
 * @param stored the value in the database, if the row was read; for an association, usually the foreign key
 */
record EntityProperty(
        SessionImplementor session,
        String path,
        Type type,
        boolean cascades,
        @Nullable Object loaded,
        @Nullable Object current,
        @Nullable Object stored) {

    void flattenInto(List<EntityProperty> properties) {
        if (LazyPropertyInitializer.UNFETCHED_PROPERTY.equals(loaded)) {
            return;
        }
        if (!(type instanceof ComponentType component)) {
            properties.add(this);
            return;
        }
        Object[] loadedValues = component.getPropertyValues(loaded);
        Object[] currentValues = component.getPropertyValues(current);
        Object[] storedValues = component.getPropertyValues(stored);
        for (int index = 0; index < component.getSubtypes().length; index++) {
            new EntityProperty(
                            session,
                            path + "." + component.getPropertyNames()[index],
                            component.getSubtypes()[index],
                            cascades,
                            loadedValues[index],
                            currentValues[index],
                            storedValues[index])
                    .flattenInto(properties);
        }
    }

    /** Whether the value in memory has a pending change. */
    @SuppressWarnings("ReferenceEquality")
    boolean isDirty() {
        if (!(type instanceof CollectionType)) {
            return type.isDirty(loaded, current, session);
        }
        return loaded != current
                || (current instanceof PersistentCollection<?> collection
                        && (collection.isDirty()
                                || collection.hasQueuedOperations()
                                || (collection.wasInitialized()
                                        && !collection.equalsSnapshot(getCollectionPersister()))));
    }

    /** Whether the owner's row differs from the loaded value. */
    boolean hasStaleValue() {
        return switch (type) {
            case CollectionType _, OneToOneType _, AnyType _ -> false;
            case EntityType _ when !isEntity(stored) -> type.isModified(stored, loaded, new boolean[] {true}, session);
            default -> type.isDirty(stored, loaded, session);
        };
    }

    /** The loaded elements of a property that is stored outside the owner's row. Null if there is nothing to compare. */
    @Nullable
    Collection<?> getLoadedElements() {
        if (type instanceof OneToOneType) {
            return loaded == null ? List.of() : List.of(loaded);
        }
        return switch (getCollectionSnapshot()) {
            case Map<?, ?> map -> map.values();
            case Collection<?> elements -> elements;
            case null, default -> null;
        };
    }

    /** Whether the database's elements differ from {@link #getLoadedElements}, in keys and order too. */
    boolean hasStaleElements(ManagedEntity owner) {
        boolean indexed =
                type instanceof CollectionType && getCollectionPersister().hasIndex();
        boolean keyed = indexed && getCollectionSnapshot() instanceof Map;
        boolean ordered = indexed && !keyed;
        List<Element> storedElements = new ArrayList<>();
        for (Object[] row : owner.queryRows(
                keyed ? "select e, key(e)" : "select e", "join o." + path + " e", ordered ? "order by index(e)" : "")) {
            storedElements.add(new Element(this, row[0], keyed ? row[1] : null));
        }

        List<Element> loadedElements = new ArrayList<>();
        if (keyed && getCollectionSnapshot() instanceof Map<?, ?> map) {
            map.forEach((key, value) -> loadedElements.add(new Element(this, value, key)));
        } else {
            Objects.requireNonNull(getLoadedElements()).stream()
                    .filter(Objects::nonNull)
                    .forEach(value -> loadedElements.add(new Element(this, value, null)));
        }
        return ordered
                ? !loadedElements.equals(storedElements)
                : !countOccurrences(loadedElements).equals(countOccurrences(storedElements));
    }

    /** The associated objects in memory, or none if there are more than {@code maxCount}. */
    List<Object> getAssociated(int maxCount) {
        Collection<?> associated = switch (current) {
            case null -> List.of();
            case PersistentCollection<?> collection when !collection.wasInitialized() -> List.of();
            case Map<?, ?> map -> map.values();
            case Collection<?> elements -> elements;
            default -> List.of(current);
        };
        return type.isAssociationType() && associated.size() <= maxCount
                ? associated.stream()
                        .filter(Objects::nonNull)
                        .<Object>map(Function.identity())
                        .toList()
                : List.of();
    }

    private boolean isEntity(@Nullable Object value) {
        return value instanceof HibernateProxy || ManagedEntity.find(session, value) != null;
    }

    private @Nullable Object getCollectionSnapshot() {
        return loaded instanceof PersistentCollection<?> collection && collection.wasInitialized()
                ? collection.getStoredSnapshot()
                : null;
    }

    private CollectionPersister getCollectionPersister() {
        return session.getSessionFactory()
                .getMappingMetamodel()
                .getCollectionDescriptor(((CollectionType) type).getRole());
    }

    private Type getElementType() {
        return type instanceof CollectionType collection
                ? collection.getElementType(session.getSessionFactory())
                : type;
    }

    private static Map<Element, Long> countOccurrences(List<Element> elements) {
        return elements.stream().collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
    }

    /** Uses Hibernate's equality: identifiers for entities, properties for embeddables. */
    private record Element(
            EntityProperty property, Object value, @Nullable Object key) {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Element element
                    && Objects.equals(key, element.key)
                    && property.getElementType().isEqual(value, element.value, property.session.getSessionFactory());
        }

        @Override
        public int hashCode() {
            return Objects.hash(
                    key, property.getElementType().getHashCode(value, property.session.getSessionFactory()));
        }
    }
}
