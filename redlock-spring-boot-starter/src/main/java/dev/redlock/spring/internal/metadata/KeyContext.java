package dev.redlock.spring.internal.metadata;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.expression.BeanResolver;
import org.springframework.expression.ConstructorResolver;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.MethodResolver;
import org.springframework.expression.OperatorOverloader;
import org.springframework.expression.PropertyAccessor;
import org.springframework.expression.TypeComparator;
import org.springframework.expression.TypeConverter;
import org.springframework.expression.TypeLocator;
import org.springframework.expression.TypedValue;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeConverter;
import org.springframework.expression.spel.support.StandardTypeLocator;
import org.springframework.util.ObjectUtils;

/** One call's arguments over a shared context. A standard context per call would start with cold reflection caches. */
final class KeyContext implements EvaluationContext {
    private final EvaluationContext shared;
    private final Map<String, Integer> variables;
    private final @Nullable Object[] arguments;

    KeyContext(EvaluationContext shared, Map<String, Integer> variables, @Nullable Object[] arguments) {
        this.shared = shared;
        this.variables = variables;
        this.arguments = arguments;
    }

    static EvaluationContext createSharedContext(BeanFactory beans, @Nullable ClassLoader classLoader) {
        StandardEvaluationContext context = new StandardEvaluationContext();
        context.setBeanResolver(new BeanFactoryResolver(beans));
        context.setTypeLocator(new StandardTypeLocator(classLoader));
        context.setMethodResolvers(List.of(new KeyMethodResolver()));
        context.setTypeConverter(new ConcatenationConverter());
        return context;
    }

    @Override
    public @Nullable Object lookupVariable(String name) {
        Integer index = variables.get(name);
        return index == null ? null : arguments[index];
    }

    @Override
    public void setVariable(String name, @Nullable Object value) {
        throw new UnsupportedOperationException("A key cannot assign to #" + name);
    }

    @Override
    public TypedValue getRootObject() {
        return TypedValue.NULL;
    }

    @Override
    public List<PropertyAccessor> getPropertyAccessors() {
        return shared.getPropertyAccessors();
    }

    @Override
    public List<ConstructorResolver> getConstructorResolvers() {
        return shared.getConstructorResolvers();
    }

    @Override
    public List<MethodResolver> getMethodResolvers() {
        return shared.getMethodResolvers();
    }

    @Override
    public @Nullable BeanResolver getBeanResolver() {
        return shared.getBeanResolver();
    }

    @Override
    public TypeLocator getTypeLocator() {
        return shared.getTypeLocator();
    }

    @Override
    public TypeConverter getTypeConverter() {
        return shared.getTypeConverter();
    }

    @Override
    public TypeComparator getTypeComparator() {
        return shared.getTypeComparator();
    }

    @Override
    public OperatorOverloader getOperatorOverloader() {
        return shared.getOperatorOverloader();
    }

    /** Makes the parts of {@code 'a:' + #b}, and arguments converted to strings, the same in every JVM. */
    private static final class ConcatenationConverter extends StandardTypeConverter {
        @Override
        public boolean canConvert(@Nullable TypeDescriptor source, TypeDescriptor target) {
            return isConcatenation(target) || super.canConvert(source, target);
        }

        @Override
        public @Nullable Object convertValue(
                @Nullable Object value, @Nullable TypeDescriptor source, TypeDescriptor target) {
            if (isConcatenation(target)) {
                return KeyFormatter.formatValue(value);
            }
            if (target.getType() == String.class
                    && value != null
                    && !(value instanceof String)
                    && !ObjectUtils.isArray(value)) {
                KeyValueValidator.toStableString(value);
            }
            return super.convertValue(value, source, target);
        }

        /** The + operator passes this shared descriptor instance, whereas each method parameter has its own. */
        @SuppressWarnings("ReferenceEquality")
        private static boolean isConcatenation(TypeDescriptor target) {
            return target == TypeDescriptor.valueOf(String.class);
        }
    }
}
