// Texts to try the guesser on: one short story in four languages, and some sentences.

export const TRAINING = {
  English: `The ferry leaves the island at seven, and the baker is always the first on board.
She carries two baskets of warm bread for the market on the other shore.
In winter the water is grey and the wind blows hard, so the passengers stay inside and drink their coffee in silence.
The captain knows every one of them by name, and he waits when somebody comes running down the hill.
One morning a thick fog covered the bay, and nobody could see the lights of the town.
They stopped the engine and listened for the church bell.
A boy who was going to school heard it before the others, and pointed the way with his hand.
They arrived an hour late, but the bread was quickly sold.
Since that day the boy has had his own seat near the window, and he never pays for the journey.`,
  French: `Le bac quitte l'île à sept heures, et la boulangère est toujours la première à bord.
Elle porte deux paniers de pain chaud pour le marché de l'autre rive.
En hiver, l'eau est grise et le vent souffle fort, alors les passagers restent à l'intérieur et boivent leur café en silence.
Le capitaine connaît chacun par son nom, et il attend quand quelqu'un descend la colline en courant.
Un matin, un épais brouillard a couvert la baie, et personne ne voyait les lumières de la ville.
Ils ont arrêté le moteur pour écouter la cloche de l'église.
Un garçon qui allait à l'école l'a entendue avant les autres, et il a montré le chemin de la main.
Ils sont arrivés avec une heure de retard, mais le pain s'est vite vendu.
Depuis ce jour, le garçon a sa place près de la fenêtre, et il ne paie jamais le voyage.`,
  German: `Die Fähre verlässt die Insel um sieben, und die Bäckerin ist immer die Erste an Bord.
Sie trägt zwei Körbe mit warmem Brot für den Markt am anderen Ufer.
Im Winter ist das Wasser grau und der Wind bläst kräftig, also bleiben die Fahrgäste drinnen und trinken schweigend ihren Kaffee.
Der Kapitän kennt jeden beim Namen, und er wartet, wenn jemand den Hügel herunterläuft.
Eines Morgens lag dichter Nebel über der Bucht, und niemand konnte die Lichter der Stadt sehen.
Sie stellten den Motor ab und horchten auf die Glocke der Kirche.
Ein Junge, der zur Schule fuhr, hörte sie vor den anderen und zeigte mit der Hand den Weg.
Sie kamen eine Stunde zu spät an, aber das Brot war schnell verkauft.
Seit diesem Tag hat der Junge seinen eigenen Platz am Fenster, und er bezahlt nie für die Fahrt.`,
  Spanish: `El barco sale de la isla a las siete, y la panadera siempre es la primera en subir.
Lleva dos cestas de pan caliente para el mercado de la otra orilla.
En invierno el agua es gris y el viento sopla fuerte, así que los pasajeros se quedan dentro y toman su café en silencio.
El capitán conoce a todos por su nombre, y espera cuando alguien baja corriendo por la colina.
Una mañana, una niebla espesa cubrió la bahía, y nadie podía ver las luces del pueblo.
Pararon el motor para escuchar la campana de la iglesia.
Un niño que iba a la escuela la oyó antes que los demás, y señaló el camino con la mano.
Llegaron con una hora de retraso, pero el pan se vendió muy pronto.
Desde aquel día, el niño tiene su propio asiento junto a la ventana, y nunca paga el viaje.`,
};

export const TESTS = {
  "A sentence in English": "The captain stopped near the shore and waited for the bread.",
  "A sentence in French": "Le capitaine attend le pain près de la rive.",
  "A sentence in German": "Der Kapitän wartet am Ufer auf den Motor.",
  "A sentence in Spanish": "El capitán espera el pan en la orilla.",
  "English that needs smoothing": "The 7:45 express to Zurich was cancelled, so we took a taxi.",
};
