package dev.redlock.spring.internal.metadata;

import dev.redlock.spring.internal.metadata.ClassFiles.MethodCode;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * What a class's {@code toString} depends on, read from its bytecode and that of the application methods that it
 * calls. An entity that prints only its id is a valid key, whatever its other fields hold.
 */
final class ToStringAnalysis {
    private static final ClassValue<ToStringAnalysis> ANALYSES = new ClassValue<>() {
        @Override
        protected ToStringAnalysis computeValue(Class<?> type) {
            return new ToStringAnalysis(type);
        }
    };

    /** The patterns match {@code owner.name(descriptor)}. */
    private static final Pattern JVM_DEPENDENT_CALL = Pattern.compile("java/time/ZoneId\\.systemDefault.*"
            + "|java/time/Clock\\.systemDefaultZone.*|java/util/(TimeZone|Locale)\\.getDefault.*"
            + "|java/util/(Calendar\\.getInstance|ResourceBundle\\.getBundle).*"
            + "|java/(util/Date|sql/Timestamp)\\.(get(Year|Month|Date|Day|Hours|Minutes)|toLocal).*"
            + "|java/text/\\w*DateFormat\\.(<init>|format).*|java/time/format/DateTimeFormatter\\.ofLocalized.*"
            + "|java/lang/System\\.(identityHashCode|lineSeparator).*");

    private static final Pattern CONCATENATION_CALL = Pattern.compile("java/lang/StringBuilder\\..*"
            + "|java/lang/String\\.valueOf.*|java/util/Objects\\.toString.*|.*\\.toString(-impl)?\\(.*");

    private static final Pattern SORTING_CALL = Pattern.compile(".*\\.(sort|toSorted).*|java/util/Tree(Set|Map)\\..*");
    private static final Pattern CASE_CALL = Pattern.compile("java/lang/String\\.to(Lower|Upper)Case\\(\\).*");
    private static final Pattern FORMAT_CALL =
            Pattern.compile("java/lang/String\\.(formatted|format\\(Ljava/lang/String;).*");

    private static final Pattern NUMBER_FORMAT_CALL = Pattern.compile("java/text/(Number|Decimal|Message)Format\\..*");

    private static final Pattern INTEGER_SPECIFIER = Pattern.compile("%[\\d$<#+ (-]*d");
    private static final Pattern DECIMAL_SPECIFIER = Pattern.compile("%[\\d$<#+ (.-]*[,feEgG]");
    private static final Pattern DATE_SPECIFIER = Pattern.compile("%[\\d$<-]*[tT]");

    private final Class<?> type;
    private final Set<Field> readFields = new LinkedHashSet<>();
    private final Set<Class<?>> getterOwners = new HashSet<>();
    private final Set<String> calls = new LinkedHashSet<>();
    private final List<String> constants = new ArrayList<>();
    private boolean plainConcatenation = true;
    private @Nullable String jvmDependentCall;

    private final boolean sorts;
    private final boolean convertsCase;
    private final boolean formatsIntegers;
    private final boolean formatsDecimals;

    private ToStringAnalysis(Class<?> type) {
        this.type = type;
        ClassFiles classFiles = new ClassFiles(type);
        classFiles
                .findMethod(Type.getInternalName(type), "toString", "()Ljava/lang/String;")
                .ifPresent(code -> scanMethod(code, classFiles, new HashSet<>()));
        if (readFields.isEmpty() && type.getClassLoader() != null && !type.isEnum()) {
            // It has no class file, or it prints its fields by reflection.
            plainConcatenation = false;
            ReflectionUtils.doWithFields(
                    type, this::addReadField, field -> !field.getName().contains("$"));
        }
        sorts = hasCall(SORTING_CALL);
        convertsCase = hasCall(CASE_CALL);
        formatsIntegers = hasFormatSpecifier(INTEGER_SPECIFIER);
        formatsDecimals = hasFormatSpecifier(DECIMAL_SPECIFIER) || hasCall(NUMBER_FORMAT_CALL);
        if (hasFormatSpecifier(DATE_SPECIFIER)) {
            jvmDependentCall = "String.format with %t";
        }
    }

    static ToStringAnalysis forClass(Class<?> type) {
        return ANALYSES.get(type);
    }

    /** The fields that {@code toString} may print, including those of the objects that it reads through getters. */
    Set<Field> getReadFields() {
        return readFields;
    }

    /** Whether {@code toString} prints each field that it reads, as that of a record or data class does. */
    boolean isPlainConcatenation() {
        return plainConcatenation;
    }

    /** Whether {@code toString} reads the object through its getters, as in {@code customer.getId()}. */
    boolean readsThroughGetters(Object value) {
        return getterOwners.stream().anyMatch(owner -> owner.isInstance(value));
    }

    boolean sortsElements() {
        return sorts;
    }

    /** Throws if {@code toString} calls a method whose result depends on the JVM. */
    void requireNoJvmDependentCall() {
        if (jvmDependentCall != null) {
            throw createException("calls " + jvmDependentCall + ", whose result can differ between JVMs");
        }
    }

    /** Throws if this JVM's locale can give other text than the root locale. All JVMs that pass therefore agree. */
    void requireNeutralLocale() {
        Locale locale = Locale.getDefault(Locale.Category.FORMAT);
        if ((formatsIntegers && !String.format(locale, "%d", 10).equals("10"))
                || (formatsDecimals && !String.format(locale, "%,.1f", 1000.5).equals("1,000.5"))
                || (convertsCase && !"I".toLowerCase(Locale.getDefault()).equals("i"))) {
            throw createException("depends on the default locale, which is " + locale.toLanguageTag() + " here");
        }
    }

    private InvalidLockKeyException createException(String problem) {
        return new InvalidLockKeyException(
                "contains a " + type.getName() + ", whose toString " + problem + ".",
                "Build the key from its properties, or make toString independent of the JVM, as with Locale.ROOT.");
    }

    private void scanMethod(MethodCode code, ClassFiles classFiles, Set<MethodCode> visited) {
        if (!visited.add(code)) {
            return;
        }
        for (AbstractInsnNode instruction : code.method().instructions) {
            switch (instruction) {
                case FieldInsnNode field
                when field.getOpcode() == Opcodes.GETFIELD -> addReadField(field.owner, field.name);
                case MethodInsnNode call ->
                    scanCall(
                            call.owner,
                            call.name,
                            call.desc,
                            call.getOpcode() == Opcodes.INVOKESPECIAL,
                            classFiles,
                            visited);
                case InvokeDynamicInsnNode dynamic -> {
                    // The handles are a record's components, or the body of a lambda.
                    for (Object argument : dynamic.bsmArgs) {
                        if (argument instanceof Handle handle && handle.getTag() == Opcodes.H_GETFIELD) {
                            addReadField(handle.getOwner(), handle.getName());
                        } else if (argument instanceof Handle handle) {
                            scanCall(handle.getOwner(), handle.getName(), handle.getDesc(), true, classFiles, visited);
                        }
                    }
                }
                case LdcInsnNode constant -> constants.add(constant.cst.toString());
                case JumpInsnNode _ -> plainConcatenation = false;
                default -> {}
            }
        }
    }

    private void scanCall(
            String owner,
            String name,
            String descriptor,
            boolean exactTarget,
            ClassFiles classFiles,
            Set<MethodCode> visited) {
        String signature = owner + "." + name + descriptor;
        Class<?> ownerClass = loadClass(owner);
        if (JVM_DEPENDENT_CALL.matcher(signature).matches()
                || (name.equals("hashCode") && ownerClass != null && hasIdentityHashCode(ownerClass))) {
            jvmDependentCall = ClassUtils.getShortName(Type.getObjectType(owner).getClassName()) + "." + name;
        }
        boolean inherited = ownerClass != null && ownerClass != Object.class && ownerClass.isAssignableFrom(type);
        if (ownerClass != null
                && !ownerClass.isAssignableFrom(type)
                && descriptor.startsWith("()")
                && !name.equals("toString")) {
            getterOwners.add(ownerClass);
        }
        // Libraries are not followed: a general-purpose formatter has branches for settings that are not in use.
        if (inherited || (ownerClass != null && ownerClass.getProtectionDomain().equals(type.getProtectionDomain()))) {
            String receiverClass = inherited && !exactTarget ? Type.getInternalName(type) : owner;
            Optional<MethodCode> code = classFiles.findMethod(receiverClass, name, descriptor);
            if (code.isPresent()) {
                plainConcatenation &=
                        inherited || CONCATENATION_CALL.matcher(signature).matches();
                scanMethod(code.get(), classFiles, visited);
                return;
            }
        }
        calls.add(signature);
        plainConcatenation &= CONCATENATION_CALL.matcher(signature).matches();
    }

    /** A call through a supertype, which may be {@code Object}, is taken to be a call on {@code this}. */
    private boolean hasIdentityHashCode(Class<?> receiverClass) {
        return UnstableText.hasIdentityHashCode(receiverClass.isAssignableFrom(type) ? type : receiverClass);
    }

    private void addReadField(String owner, String name) {
        Class<?> ownerClass = loadClass(owner);
        Field field = ownerClass == null ? null : ReflectionUtils.findField(ownerClass, name);
        if (field != null) {
            addReadField(field);
        }
    }

    private void addReadField(Field field) {
        if (!Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) {
            readFields.add(field);
        }
    }

    private @Nullable Class<?> loadClass(String internalName) {
        try {
            return Class.forName(internalName.replace('/', '.'), false, type.getClassLoader());
        } catch (ClassNotFoundException | LinkageError e) {
            // The call is in a branch that needs an absent optional dependency.
            return null;
        }
    }

    private boolean hasCall(Pattern pattern) {
        return calls.stream().anyMatch(pattern.asMatchPredicate());
    }

    private boolean hasFormatSpecifier(Pattern specifier) {
        return hasCall(FORMAT_CALL) && constants.stream().anyMatch(specifier.asPredicate());
    }
}
