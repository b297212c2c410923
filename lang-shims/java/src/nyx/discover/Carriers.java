package nyx.discover;

import java.util.List;
import java.util.Set;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.type.WildcardType;

/** Which declared types can hold the input. The worker decides the same by reflection, in {@code Shapes}. */
final class Carriers {
    private static final int MOST_DEPTH = 3;
    private static final Set<String> TEXTS = Set.of("String", "CharSequence", "Object", "StringBuilder",
            "StringBuffer", "ByteBuffer", "Path", "File", "URI", "URL", "InputStream", "Reader",
            "BufferedReader", "Properties");
    private static final Set<String> CONTAINERS = Set.of("Optional", "Stream", "Iterable", "Collection",
            "List", "ArrayList", "LinkedList", "Set", "HashSet", "LinkedHashSet", "SortedSet", "TreeSet",
            "Queue", "Deque", "Map", "HashMap", "LinkedHashMap", "TreeMap", "SortedMap", "ConcurrentMap",
            "ConcurrentHashMap", "Supplier", "Callable");

    private Carriers() { }

    /** True for a type that is not known. */
    static boolean carries(TypeMirror type, int depth) {
        if (type instanceof ArrayType array) {
            TypeKind item = array.getComponentType().getKind();
            return item == TypeKind.BYTE || item == TypeKind.CHAR || carries(array.getComponentType(), depth);
        } else if (type instanceof WildcardType wildcard) {
            return wildcard.getExtendsBound() == null || carries(wildcard.getExtendsBound(), depth);
        } else if (type.getKind() != TypeKind.DECLARED) {
            return !type.getKind().isPrimitive();
        }
        TypeElement element = (TypeElement) ((DeclaredType) type).asElement();
        if (!Javac.isJdk(element)) {
            return depth <= MOST_DEPTH && element.getKind() != ElementKind.ENUM && holds(element, depth);
        }
        List<? extends TypeMirror> items = ((DeclaredType) type).getTypeArguments();
        return isText(type) || CONTAINERS.contains(element.getSimpleName().toString())
                && (items.isEmpty() || items.stream().anyMatch(each -> carries(each, depth + 1)));
    }

    /** Whether it holds text only a little deeper than the worker puts it. */
    static boolean carriesTooDeep(TypeMirror type) {
        return !carries(type, 0) && carries(type, -2);
    }

    private static boolean isText(TypeMirror type) {
        return type instanceof DeclaredType declared
                && TEXTS.contains(declared.asElement().getSimpleName().toString());
    }

    private static boolean holds(TypeElement type, int depth) {
        for (Element each : type.getEnclosedElements()) {
            if (each.getModifiers().contains(Modifier.STATIC)) {
                continue;
            }
            if (each instanceof VariableElement field && (isString(field.asType())
                    || !isText(field.asType()) && carries(field.asType(), depth + 1))) {
                return true;
            } else if (each instanceof ExecutableElement method && type.getKind().isInterface()
                    && method.getSimpleName().toString().startsWith("get")
                    && isString(method.getReturnType())) {
                return true;
            }
        }
        List<? extends TypeMirror> above =
                type.getKind().isInterface() ? type.getInterfaces() : List.of(type.getSuperclass());
        return above.stream().anyMatch(each -> each instanceof DeclaredType parent
                && (each.getKind() == TypeKind.ERROR
                        || !Javac.isJdk(parent.asElement()) && carries(each, depth)));
    }

    private static boolean isString(TypeMirror type) {
        return type.toString().endsWith("java.lang.String");
    }
}
