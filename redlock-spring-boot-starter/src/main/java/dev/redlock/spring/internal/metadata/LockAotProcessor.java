package dev.redlock.spring.internal.metadata;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.aot.BeanRegistrationAotContribution;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.support.RegisteredBean;
import org.springframework.util.ClassUtils;

/** Keeps locked methods, and what their keys read from parameters and beans, in a native image. */
final class LockAotProcessor implements BeanRegistrationAotProcessor {

    private static final Pattern BEAN_REFERENCE = Pattern.compile("@(\\w+)");

    @Override
    public @Nullable BeanRegistrationAotContribution processAheadOfTime(RegisteredBean bean) {
        Class<?> type = ClassUtils.getUserClass(bean.getBeanClass());
        List<Method> locked = LockAnnotations.findLockedMethods(type);
        if (locked.isEmpty()) {
            return null;
        }
        return (generation, code) -> {
            ReflectionHints hints = generation.getRuntimeHints().reflection();
            for (Method method : locked) {
                hints.registerMethod(method, ExecutableMode.INVOKE);
                new BindingReflectionHintsRegistrar().registerReflectionHints(hints, method.getGenericParameterTypes());
                String key = LockAnnotations.findDeclarations(method, type)
                        .getFirst()
                        .annotation()
                        .getString("key");
                findCalledMethods(key, method, bean.getBeanFactory())
                        .forEach(called -> hints.registerMethod(called, ExecutableMode.INVOKE));
            }
        };
    }

    /** The methods of parameters and beans whose names the key mentions. */
    private static Stream<Method> findCalledMethods(String key, Method locked, BeanFactory beans) {
        Stream<Class<?>> beanTypes = BEAN_REFERENCE
                .matcher(key)
                .results()
                .map(reference -> reference.group(1))
                .filter(beans::containsBean)
                .flatMap(name -> Stream.ofNullable(beans.getType(name, false)));
        String text = key.toLowerCase(Locale.ROOT);
        return Stream.concat(beanTypes, Stream.of(locked.getParameterTypes()))
                .flatMap(owner -> Stream.of(owner.getMethods()))
                .filter(method -> text.contains("."
                                + method.getName()
                                        .replaceFirst("^(get|is)(?=[A-Z])", "")
                                        .toLowerCase(Locale.ROOT))
                        || key.contains("." + method.getName()));
    }
}
